import json
import re

import pytest

from harness import CHECKOUT
from hubspec.conversation import ToolCall
from hubspec.errors import BadInput, Broken, OverLimit
from hubspec.profiles import ModelSettings, Project
from hubspec.standin import check_model
from hubspec.standin.faults import FAULTS

RULES = r"""
extends = "default"
captures.order = { in = "message", pattern = '#(\d+)' }

[[rules]]
text = "refund"
unless = { called = "refund" }
tool = "refund"
arguments = '{"order": {{ order }}}'

[[rules]]
when = { called = "refund" }
reply = "Order {{ order }}: {{ tool_results }}"

[[rules]]
agent = "Bob"
stage = "chat"
error = 503
delay = "1ms"
"""


def test_own_rules_come_before_those_that_they_extend(start, prompts):
    model, asked = start(RULES), prompts.chat("Ann", "REFUND #42")
    assert model.complete(asked).tool_calls == (ToolCall("refund", {"order": 42}),)
    called = {"role": "assistant", "tool_calls": [{"function": {"name": "refund", "arguments": {}}}]}
    assert model.ask([*asked, called, {"role": "tool", "content": "done"}]) == "Order 42: done"
    assert model.send(prompts.chat("Bob", "hello")).status == 503
    assert model.ask(prompts.chat("Ann", "hello")).startswith("Hello!")


def test_the_manual_is_true(start):
    manual = (CHECKOUT / "docs/models.md").read_text()
    shop, crew = map(start, re.findall(r"```toml\n(# fixtures/scripts/.*?)```", manual, re.S))
    assert shop.complete("Please refund #7").tool_calls == (ToolCall("refund", {"order": 7}),)
    scenario = crew.begin()
    crew.ask(
        [{"role": "system", "content": "Your name is Kim."}, {"role": "user", "content": "Suggest a title"}]
    )
    assert [(call.agent, call.stage, call.reply) for call in scenario.calls] == [
        ("Kim", "title", "A conversation")
    ]
    assert re.findall(r"^\| `(.+?)`", manual.partition("## Faults")[2], re.M) == list(FAULTS)


def test_a_call_that_no_rule_matches_breaks_the_scenario_and_shows_the_prompt(start):
    model = start('[[rules]]\ntext = "hello"\nreply = "Hi"')
    scenario = model.begin()
    assert model.send("What is Go?").status == 500
    with pytest.raises(Broken, match=r'No rule of the script "own.toml"(.|\n)*user: What is Go\?'):
        scenario.raise_problems()


@pytest.mark.parametrize(
    ("rule", "error", "words"),
    [
        ('reply = "{{ participants[3].x }}"', Broken, "cannot be filled in"),
        ('tool = "t"\narguments = "{{ last }}"', Broken, "should be a JSON object"),
        ("text = '^(a|aa)+$'\nreply = 'x'", OverLimit, "took more than the limit"),
    ],
)
def test_a_rule_that_goes_wrong_breaks_the_scenario(start, monkeypatch, rule, error, words):
    monkeypatch.setattr("hubspec.standin.scripts.patterns.PATTERN_SECONDS", 0.1)
    model = start(f"[[rules]]\n{rule}")
    scenario = model.begin()
    assert model.send("a" * 80 + "!").status == 500
    with pytest.raises(error, match=words):
        scenario.raise_problems()


@pytest.mark.parametrize(
    ("toml", "words"),
    [
        ('[[rules]]\nreplly = "x"', 'unknown key "rules.1.replly". Did you mean "reply"'),
        ('[[rules]]\ntext = "x"', "needs one outcome"),
        ('[[rules]]\nreply = "x"\nerror = 500', "needs one outcome"),
        ('[[rules]]\ntext = "("\nreply = "x"', '"rules.1.text" is not a valid regular expression'),
        ('[[rules]]\nreply = "{{ agent"', '"rules.1.reply" is not a valid template'),
        ('[[rules]]\nreply = "{{ agent | nope }}"', "No filter named 'nope'"),
        ('[[rules]]\nreply = "{{ agnet }}"', 'Did you mean "agent"'),
        ('[[rules]]\nwhen.sytem = "x"\nreply = "x"', 'Did you mean "system"'),
        ('extends = "default"\n[[rules]]\nstage = "planing"\nreply = "x"', 'Did you mean "planning"'),
        ('captures.a = { in = "b", pattern = "." }\ncaptures.b = { in = "last", pattern = "{a}" }', "circle"),
        ('captures.last = { in = "system", pattern = "." }', "built in"),
        ('extends = "own"', "extend each other in a circle"),
        ('extends = "defualt"', 'Did you mean "default"'),
    ],
)
def test_a_wrong_script_is_refused_before_the_run(tmp_path, toml, words):
    (tmp_path / "fixtures/scripts").mkdir(parents=True)
    (tmp_path / "fixtures/scripts/own.toml").write_text(toml)
    with pytest.raises(BadInput, match=words):
        check_model(ModelSettings(mode="scripted", script="own"), Project(tmp_path), "mine")


def honcho(model, text, *more, tools=()):
    offered = [{"type": "function", "function": {"name": name}} for name in tools]
    return model.complete([{"role": "user", "content": text}, *more], "openai", tools=offered)


def test_honcho_derives_facts_from_the_subject_alone(start):
    turns = '2026-01-01 10:00:00 al.b: I keep "bees"\nand goats.\n2026-01-01 10:00:01 alxb: I play the cello.'
    prompt = f"See `Target peer:` and <messages>.\n\nTarget peer:\nal.b\n\n<messages>\n{turns}\n</messages>"
    facts = json.loads(honcho(start(script="honcho"), prompt).text)
    assert facts == {"explicit": [{"content": 'al.b said: I keep "bees" and goats.'}]}


def test_honcho_answers_with_what_was_retrieved_and_never_with_the_question(start):
    model = start(script="honcho")
    found = "\n\n## Observations\n[2026-01-01 10:00:00] al said: Lisbon.\n **Pattern** [low]: al travels"
    assert honcho(model, f"Query: Is it Porto?{found}").text == "al said: Lisbon. al travels"
    assert honcho(model, "Query: Is it Porto?").text == "I do not know."


def test_honcho_dreams_by_looking_writing_and_finishing(start):
    model, history, called = start(script="honcho"), [], {}
    tools = ("get_recent_observations", "create_observations_deductive", "update_peer_card")
    for _ in tools:
        (call,) = honcho(model, "Target observee:\nal", *history, tools=tools).tool_calls
        called[call.name] = call.arguments
        history += [
            {"role": "assistant", "tool_calls": [{"function": {"name": call.name, "arguments": "{}"}}]},
            {"role": "tool", "content": "1. [id:x_1] [2026-01-01 10:00:00] al said: I keep bees."},
        ]
    assert honcho(model, "Target observee:\nal", *history, tools=tools).text == "DONE"
    assert called["create_observations_deductive"]["observations"][0]["source_ids"] == ["x_1"]
    assert called["update_peer_card"] == {
        "content": ["IDENTITY: Name: al", "ATTRIBUTE: al said: I keep bees"]
    }
