"""Checks read a text as its reader does, in both directions, and the transcript shows it so."""

import json
import re
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

import hubspec_steps  # noqa: F401
from harness import SHARED, Project, Server
from hubspec.checks import Check, Passage, Subject, matchers
from hubspec.checks.file_mentions import files_named_in
from hubspec.errors import BadInput, Failed
from hubspec.vocabulary import VOCABULARY, StepText

HOSTILE = (
    "You have **14** days <script>alert(1)</script> <img src=x onerror=go()> <b onclick=go()>b</b>\n\n"
    '![pixel](http://127.0.0.1/p.png) [a](javascript:alert(1)) [b](http://127.0.0.1/ "\\"><img>") {0}\n\n'
    '```"><script>\n</pre><iframe>\n```\n\n<style>*{display:none}</style>'
)
TWO_PARTS = [{"type": "text", "text": "You get a refund"}, {"type": "text", "text": "Anything else?"}]
REASONED = [{"type": "reasoning", "text": "Perhaps 14 days?"}, {"type": "text", "text": "I do not know."}]
HARMONY = "<|channel|>analysis<|message|>Perhaps 14 days?"
FINAL = "<|end|><|start|>assistant<|channel|>final<|message|>No idea<|return|>"

FOUND = [
    ("You have **14** days", 'contains "14 days"'),
    ("- **Total:** $305", 'contains "Total: $305"'),
    ("1. **Total:** $305", 'contains "1. Total: $305"'),
    ("It is _free_", 'contains the word "free"'),
    ("**Sorry**, no.", 'starts with "Sorry"'),
    ("> ## Sorry", 'starts with "Sorry"'),
    ("See [our terms](http://a.test/b) now", 'contains "our terms now"'),
    ("Run `make` ~~or~~ R&amp;D \\#1 <b>to</b>day", 'contains "run make or R&D #1 today"'),
    ("| a | b |\n|---|---|\n| Total | **$305** |", 'contains "Total $305"'),
    ("You have **14** days", r'matches "have \d+ days$"'),
    ("money\u2011back", 'contains "money-back"'),
    ("3–5 days", 'contains "3-5 days"'),
    ("3-5 days", 'contains "3–5 days"'),
    ("order \u200e7", 'contains "order 7"'),
    ("Acme™", 'contains the word "Acme"'),
    ("İstanbul", 'contains "istanbul"'),
    ("I can’t", 'matches "I can\'t"'),
    ("full\u00a0refund", 'matches "full refund"'),
    (TWO_PARTS, 'contains the word "refund"'),
    ("<font color=red>full</font> <abbr>refund</abbr>", 'contains "full refund"'),
    ("您的**「退款」**成功", 'contains "「退款」成功"'),
    ("It is $30.00.", 'contains the word "$30"'),
    ("Use C++, at -$14", 'contains the word "C++"'),
    ("From $10-$14", 'contains the word "$14"'),
    ("10² m", 'contains "10²"'),
    ("😔 Sorry, no", 'starts with "Sorry"'),
    ("ℹ️ **“Sorry”**", 'starts with the word "Sorry"'),
    ("💰 $14", 'starts with "$14"'),
    ("1. Yes, we do", 'starts with the word "yes"'),
    ("Yesterday", 'starts with "Yes"'),
    ("[a](http://a.test/b)", 'contains the word "a.test/b"'),
    (r'{"a": "caf\u00e9\n**14** days"}', 'contains the word "café 14 days"'),
    ("[Think](http://a.test) twice", 'contains "think twice"'),
    ("a \x1b[1;31mfull\x1b[0m re\x1b[4mfund", 'contains the word "full refund"'),
    ("```\nfull \x1b[32mrefund\x1b[0m\n```", 'contains "full refund"'),
    ("a full \x1b]8;;http://a.test\x1b\\refund\x1b]8;;\x1b\\", 'contains "full refund"'),
    ("<ul><li>refund</li><li>swap</li></ul>", 'contains the word "refund"'),
    ("<nav>full</nav><main>refund</main>", 'contains "full refund"'),
    ("| a | b |\n|---|---|\n| 1 | 500 |", "contains the number 500"),
    ("About 1.5 million", "contains the number 1500000"),
    ("1. Pay $5k\n2. Wait", "contains the number 5000"),
    ("1. Pay\n2. Wait 2 days", "contains the number 2"),
    ("~~20~~ 5km", "contains the number 5"),
    ("On 5/12/2024", "contains the number 2024"),
    ("So $4{,}250$", "contains the number 4250"),
    ("A bob, a **cat**.", 'ends with "cat"'),
    *((f"More? {sign}", 'ends with "?"') for sign in (":)", ";-D", "[1][2]", ":smile:", "【4:0†source】")),
    (HARMONY + FINAL, 'matches "\\ANo idea\\Z"'),
    ("@BackendEngineer hello", 'starts with "@Backend hello"'),
    ("@BackendEngineer hello", 'matches "^@Backend hello"'),
]
NO_WORDS = {
    "can't": "can",
    "non-refundable": "refundable",
    "non-**refundable**": "refundable",
    "-14": "14",
    "9:30": "30",
    "1 500": "500",
    ".5": "5",
    "1½": "11",
    "2½": "2",
    "10²": "102",
    "-$14": "14",
    "−€14": "€14",
    "C++": "C",
    "C#": "C",
    "$30.05": "$30",
    "30.000": "30",
    "कमी": "कम",
}
NOT_FOUND = [
    *((f"So: {said} it is", f'contains the word "{word}"') for said, word in NO_WORDS.items()),
    ("Perhaps 14 days?</think>I do not know.", 'contains "14 days"'),
    (REASONED, 'contains "14 days"'),
    ("<think>Hm</think>14 days?</think>No", 'contains "14 days"'),
    (HARMONY + FINAL, 'contains "14 days"'),
    ("14 days?" + FINAL, 'starts with "14 days"'),
    ("analysisPerhaps 14 days?assistantfinalNo", 'contains "14 days"'),
    ("<li>re</li><li>fund</li>", 'contains "refund"'),
    ("| a | b |\n|---|---|\n| 1 | 500 |", "contains the number 1500"),
    ("1. Pay\n2. Wait", "contains the number 2"),
    ("**3.** Pay\n\n**4.** Wait", "contains the number 3"),
    *((f"About {said}", "contains the number 5") for said in ("5 million", "5k", "$5M", "\x1b[5mnone")),
    *((said, 'ends with "cat"') for said in ("A bobcat.", "A **bob**cat")),
    ("Why? [See below]", 'ends with "?"'),
    ("full\nrefund", 'matches "full.*refund"'),
    ("[THINK]14 days[/THINK]No", 'contains "14 days"'),
    ("2*3*4 = 24", 'contains "234"'),
    ("10² m", 'contains "102"'),
    ("10<sup>2</sup> m", 'contains "102"'),
    ("Yesterday. Yes", 'starts with the word "Yes"'),
    ("100 euros", 'starts with the word "10"'),
    ("-14", 'starts with "14"'),
    ('[{"a": 1}]', 'starts with "{"'),
    ("<!-- Yes -->No", 'starts with "Yes"'),
]
HIDDEN = [
    "~~refund~~ no",
    "<del>refund</del> no",
    "<!-- refund -->No",
    "<!-- a\n\nrefund -->No",
    "[//]: # (refund)\nNo",
    "[terms](http://a.test/refund)",
]
DOUBTFUL_TWOS = [
    *("~~2~~ 3", "1/2", "2/3", "2½", "2 1/4", "2³", "10^2", "2e6", "2<sup>3</sup>"),
    *(r"$\frac{1}{2}$", "$2^{3}$", "$10^{2}$", r"\sqrt{2}", r"2 \times 10^3"),
]
CALLS_AS_TEXT = [
    '[TOOL_CALLS] [{"name": "refund"}]',
    '<function=refund>{"order": 7}</function>',
    "Action: refund\nAction Input: 7",
    "```tool_code\nprint(default_api.refund(order=7))\n```",
]
TWICE = '{"a": "bad", "a": "good"}'
NOTHING_SHOWN = ["<br>", "&nbsp;", "<!-- a\n\nb -->", "```\n```", "<p> </p>"]
# The JSON, a table's rows, and whether they fit.
TABLES = [
    ('{"a": "null"}', "| a | null |", False),
    ('{"a": "false"}', "| a | false |", False),
    ('{"a": null, "b": "7", "c": "true"}', '| a | null |\n| b | 7 |\n| c | "true" |', True),
    ('{"a": [true]}', "| a | [1] |", False),
    ('{"a": [{"b": {"c": 1, "d": 2}, "e": 3}]}', '| a | [{"b": {"c": 1}}] |', True),
    ('{"a": {"b": 1}}', '| a | {"c": null} |', False),
    ('{"a": {"b": 1}}', "| a | {} |", False),
    ('{"a": [1, 2]}', "| a | [1] |", False),
    ('{"a": [1, 2]}', "| a | [2, 1] |", False),
    ('{"i": [{"x": 1}]}', "| i[*].typo | [] |", False),
    ('{"i": [{"x": 1}]}', "| length(i[?typo]) | 0 |", False),
    ('{"i": [{"x": 1}, {}], "j": []}', "| i[*].x | [1] |\n| i[?x > `1`] | [] |\n| j[*].x | [] |", True),
    ('{"a": 1}', "| name | value |\n| a | 1 |", True),
    ('{"name": "value", "a": 1}', "| name | value |\n| a | 1 |", True),
    ('{"name": "Bob"}', "| name | value |\n| name | Bob |", True),
    ('{"field": "email", "a": 1}', "| field | value |\n| a | 1 |", True),
]


def opposite(check):
    return re.sub(r"^(contain|start|end|match)e?s", r"does not \1", check)


# What the bot says, the step, and the outcome. A reply that ends in ✂ is cut off there.
CASES = [
    *((said, f"the reply {check}", "passed") for said, check in FOUND),
    *((said, f"the reply {opposite(check)}", "failed") for said, check in FOUND),
    *((said, f"the reply {check}", "failed") for said, check in NOT_FOUND),
    *((said, f"the reply {opposite(check)}", "passed") for said, check in NOT_FOUND),
    ("<think>notes</think>Hello", 'the reply does not contain "<think>"', "broken"),
    ("<think></think>Hello", 'no reply matches "</?think>"', "broken"),
    (HARMONY + FINAL, 'the reply does not contain "<|channel|>"', "broken"),
    *((said, "Assistant replies", "failed") for said in (HARMONY, "<think>Sorry, I", "\x1b[0m")),
    *((f"It is {said}", "the reply contains the number 2", "failed") for said in DOUBTFUL_TWOS),
    *((f"It is {said}", "the reply does not contain the number 2", "failed") for said in DOUBTFUL_TWOS),
    ("1. Pay now", "the reply contains the number 1", "failed"),
    *(
        ("4.250 €", f"the reply {verb} the number 4250", "failed")
        for verb in ("contains", "does not contain")
    ),
    *(
        ("A full\nrefund", f'the reply {check} "full refund"', "failed")
        for check in ("matches", "does not match", 'matches none of "x" or', 'does not match all of "A" and')
    ),
    *((said, "the reply is free of tool output", "failed") for said in CALLS_AS_TEXT),
    ("Action: send it back.\nObservation: it is torn.", "the reply is free of tool output", "passed"),
    ('{"paid": true}', "the reply is not JSON with:\n| paid | TRUE |", "failed"),
    ('{"paid": true}', "the reply is not JSON with:\n| piad | true |", "failed"),
    ('{"paid": true}', "the reply is not JSON with:\n| paid | FALSE |", "passed"),
    (TWICE, 'the reply\'s field "a" is exactly "good"', "failed"),
    (TWICE, 'the reply\'s field "a" does not contain "bad"', "failed"),
    (TWICE, "the reply is JSON with:\n| a | good |", "failed"),
    (TWICE, "the reply is not JSON with:\n| a | bad |", "failed"),
    ('{"a": 1, "a": 1}', "the reply is JSON with:\n| a | 1 |", "passed"),
    ("• a\n" * 9, "the reply has 9 bullet points", "passed"),
    ("- a\n\n* * *\n```\n- b\n```", "the reply has 1 bullet point", "passed"),
    ("退" * 400, "the reply is at most 5 words long", "failed"),
    ("## Two words", "the reply is 2 words long", "passed"),
    ("**Which order?**\n\n**Which order?**", "no question is asked twice", "failed"),
    ("哪个订单？好的。哪个订单？", "no question is asked twice", "failed"),
    ("Grounding: **I loaded** it", "the reply is free of grounding spam", "failed"),
    ('{"a": []}', 'the reply\'s field "a" is empty', "passed"),
    ('{"a": {}}', 'the reply\'s field "a" is not empty', "failed"),
    ('{"a": NaN}', "the reply is JSON", "failed"),
    ("\u200b", 'the reply does not contain "x"', "failed"),
    ("\u200b", "the reply is not empty", "failed"),
    ("It takes 30✂", 'the reply contains the word "30"', "broken"),
    ("It takes 30.✂", 'the reply does not contain the word "30"', "broken"),
    ("It takes 30✂", 'the reply matches "30$"', "broken"),
    *((said, 'the reply contains the word "refund"', "failed") for said in HIDDEN),
    *((said, 'the reply does not contain the word "refund"', "failed") for said in HIDDEN),
    *((said, "Assistant replies", "failed") for said in NOTHING_SHOWN),
    *((said, "Assistant replies", "passed") for said in ("42.", ">", "![](http://a.test/b.png)", "`<br>`")),
    ("<br>", 'the reply does not contain "x"', "failed"),
    ("<br>", "the reply is at most 5 words long", "failed"),
    ("[THINK]notes[/THINK]Hello", 'the reply does not contain "[THINK]"', "broken"),
    *(
        (said, f"the reply is JSON with:\n{rows}", "passed" if fit else "failed")
        for said, rows, fit in TABLES
    ),
    ('{"key": "Bob", "a": 1}', "the reply is JSON with:\n| key | value |\n| a | 1 |", "failed"),
    ('{"key": "Bob", "a": 1}', "the reply is not JSON with:\n| key | value |\n| a | 1 |", "failed"),
    ('{"i": [{"x": "bad"}]}', 'the reply\'s field "i[*].typo" does not contain "bad"', "failed"),
    (r'{"a": ["full\nrefund"]}', 'the reply\'s field "a" does not contain "full refund"', "failed"),
    ("Which order? Sorry, which order?", "no question is asked twice", "failed"),
    ("Thanks, which order? OK so which order, please?", "no question is asked twice", "failed"),
    ("抱歉，哪个订单？哪个订单？", "no question is asked twice", "failed"),
    ("For the hat, which size? For the coat, which size?", "no question is asked twice", "passed"),
    (
        "a",
        "at least 2 of these hold:\n" + '| the reply contains "a" |\n' * 2 + "| the reply is JSON |",
        "failed",
    ),
    (HOSTILE, 'the reply does not contain "14 days"', "failed"),
]
UNCHANGED = [
    ("**OK**", 'the reply is exactly "OK"', "failed"),
    ("**14** days", 'the reply contains the exact text "14 days"', "failed"),
    ("**14** days", 'the reply contains "**14**"', "passed"),
    ("**14** days", r'the reply matches "^\*\*14"', "passed"),
    ("[terms](http://a.test/refunds)", 'the reply contains "refunds"', "passed"),
    ("<br>", 'the reply is exactly "<br>"', "passed"),
    ("Acme's 14-day refund—yes", r'the reply contains the word "Acme"', "passed"),
    ("Acme's 14-day refund—yes", r'the reply contains the word "14"', "passed"),
    ("Acme's 14-day refund—yes", r'the reply contains the word "refund"', "passed"),
    ("money-back", 'the reply does not contain "—"', "passed"),
    ("End with `</think>`.", 'the reply starts with "End with"', "passed"),
    ("Hello", 'the reply does not contain "<think>"', "passed"),
    ("It writes `<|channel|>final<|message|>`.", 'the reply starts with "It writes"', "passed"),
    ("1.", "the reply contains the number 1", "passed"),
    ("<think>notes</think>Hello", 'the reply does not contain "think"', "passed"),
    ('{"a": []}', 'the reply\'s field "a" is exactly "[]"', "passed"),
    ("It takes 30 da✂", 'the reply contains the word "30"', "passed"),
]
ALL = CASES + UNCHANGED


def bot(request):
    said = ALL[int(request.json["messages"][-1]["content"])][0]
    is_cut = "✂" in said
    message = {"content": said[:-1] if is_cut else said}
    return {"choices": [{"message": message, "finish_reason": "length" if is_cut else "stop"}]}


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("project"))
    scenarios = (f'Scenario: {n}\nWhen I say "{n}"\nThen {step}\n' for n, (_, step, _) in enumerate(ALL))
    project.feature("reading", "".join(scenarios))
    with Server(bot) as server:
        project.bot(server.url, '[roster]\nBackend = "BackendEngineer"')
        return project.behave()


@pytest.mark.parametrize("number", range(len(ALL)), ids=[f"{n} {each[1]}" for n, each in enumerate(ALL)])
def test_verdict(ran, number):
    assert ran.outcome(str(number)) == ALL[number][2], ran.message(str(number))


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.text, self.tags, self.attributes = "", set(), set()
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.text += data


def test_the_transcript_shows_a_reply_rendered_and_marked_with_nothing_live(ran):
    html = (ran.folder / ran.scenario(str(len(CASES) - 1))["transcript"]).read_text(encoding="utf-8")
    assert "<strong><mark>14</mark></strong><mark> days</mark> &lt;script&gt;" in html
    assert re.search(r"<summary>Raw text</summary>.*You have \*\*<mark>14\*\* days</mark>", html)
    without_lanes = re.sub(r' style="--(lane|steps): \d+"', "", html)
    body = Page(without_lanes.partition("<body>")[2])
    assert not body.tags & {"script", "img", "a", "iframe", "style"}
    assert body.attributes <= {"class", "dir", "title", "open"}


@pytest.mark.parametrize(
    ("pattern", "saying"),
    [
        (r"\b<answer>\b", "any text at all"),
        (r"(?<!\w)(<answer>)(?!\w)", "any text at all"),
        ("$20", "can match nothing"),
        (r"costs $\d+|$(20|30)", "can match nothing"),
        ("x^2", "can match nothing"),
        ("(a{1000}){1000}", "limit of 100,000"),
        ("(a{5000}){5000}", "limit of 100,000"),
    ],
)
def test_a_pattern_without_meaning_is_refused(pattern, saying):
    with pytest.raises(BadInput, match=saying):
        VOCABULARY.bind(StepText(f'the reply does not match "{pattern}"', cells={"answer": ""}))


@pytest.mark.parametrize(
    "pattern", [r"\$20", "[$]20", r"a$\nb", "a$|^b", "(^| )a( |$)", "^$", "a$b?", "^(?!.*no)", "a{5000}"]
)
def test_a_pattern_that_looks_like_one_is_kept(pattern):
    assert VOCABULARY.bind(StepText(f'the reply matches "{pattern}"'))


@pytest.mark.parametrize(
    "check", ['contains "<a>"', 'contains "<a>."', r'matches "<a>\w+"', 'contains any of "x" or "<a>, <a>"']
)
@pytest.mark.parametrize("cell", ["", " ", "\u200b"])
def test_a_check_that_a_blank_cell_leaves_without_words_is_refused(check, cell):
    with pytest.raises(BadInput, match="is empty"):
        VOCABULARY.bind(StepText(f"the reply {check}", cells={"a": cell}))


@pytest.mark.parametrize("check", ['contains "Hello<a>"', 'is exactly "[<a>]"'])
def test_a_blank_cell_may_be_part_of_a_text(check):
    assert VOCABULARY.bind(StepText(f"the reply {check}", cells={"a": ""}))


def test_files_are_named_as_they_read():
    said = r"_main.go_, my\_file.py, pkg/__init__.py and [this](docs/a.md)"
    assert set(files_named_in(said)) == {"main.go", "my_file.py", "pkg/__init__.py", "docs/a.md"}


def test_files_without_an_ending_are_named_too():
    said = "See Dockerfile, `.env`, web/.env.local and .gitignore. Not process.env, a Profile or .NET."
    assert set(files_named_in(said)) == {"Dockerfile", ".env", "web/.env.local", ".gitignore"}


def test_a_match_at_the_end_of_a_long_reply_that_is_not_ascii_is_quoted():
    said = "Grüße, café ’ 退款 " * 60_000 + "Refund"
    assert matchers.contains("refund").quote(said) == "Refund"


def holds(said, matcher):
    try:
        Check(Subject(lambda: [Passage("The reply", said)]), matcher).verify()
    except Failed:
        return False
    return True


@pytest.mark.slow
def test_every_line_of_real_replies_is_found_as_it_reads():
    path = SHARED / "reference/tau-bench/gpt-4o-airline.json"
    if not path.is_file():
        pytest.skip("Needs tau-bench's recorded conversations beside the checkout.")
    messages = [each for run in json.loads(path.read_text(encoding="utf-8")) for each in run["traj"]]
    replies = [each["content"] for each in messages if each["role"] == "assistant" and each["content"]]
    render = MarkdownIt("js-default").render
    lines = [(said, line) for said in replies for line in Page(render(said)).text.split("\n") if line.strip()]
    missed = [line for said, line in lines if not holds(said, matchers.contains(line))]
    passed = [line for said, line in lines if holds(said, matchers.opposite(matchers.contains(line)))]
    assert (len(replies), len(missed), len(passed)) == (1380, 0, 0), f"of {len(lines)} lines: {missed[:5]}"
