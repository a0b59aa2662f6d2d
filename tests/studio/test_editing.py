"""Typing, completion, advice and the phrase book, in a browser."""

import random
import re
import string
from textwrap import dedent

import pytest
from playwright.sync_api import expect

from harness import Server, echo_bot

START = 'Feature: Typing\n  Scenario: One\n    When I say "hi"\n    Then Assistant replies\n    '
EDITOR = """async () => {
  const cm = await import("/vendor/codemirror.js");
  const view = cm.EditorView.findFromDOM(document.querySelector(".cm-editor"));
  window.editorText = () => view.state.doc.toString();
  window.isOffering = async () => {
    while (cm.completionStatus(view.state) === "pending") await new Promise((resolve) => setTimeout(resolve));
    return cm.completionStatus(view.state) === "active";
  };
  window.typeAndEnter = async (lines) => {
    const start = view.state;
    let underOffers = 0;
    for (const line of lines) {
      document.execCommand("insertText", false, line);
      await new Promise((resolve) => queueMicrotask(resolve));
      underOffers += await isOffering();
      view.contentDOM.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", cancelable: true }));
    }
    const text = editorText();
    view.dispatch({ changes: { from: start.doc.length, to: text.length } });
    return [text, underOffers];
  };
}"""


class Author:
    def __init__(self, page, studio):
        self.page, self.studio, self.keys = page, studio, page.keyboard

    def start(self, name, text=START, profile="practice"):
        self.studio.project.feature(name, text.encode())
        self.page.evaluate("dispatchEvent(new Event('focus'))")
        self.page.get_by_title(f"{name}.feature", exact=True).click()
        expect(self.page.locator("#file-name")).to_have_text(f"{name}.feature")
        self.use(profile)
        self.page.evaluate(EDITOR)
        self.page.locator(".cm-content").press("Control+End")

    def use(self, profile):
        with self.page.expect_response(
            lambda answer: "cast" in answer.url and profile in answer.request.post_data
        ):
            self.page.get_by_label("Profile").select_option(profile)

    def type(self, text):
        """Whether offers are shown once the author has paused."""
        self.keys.insert_text(text)
        return self.page.evaluate("isOffering()")

    def offer(self, label):
        return self.page.get_by_role("option", name=label, exact=True)

    def add(self, words, example):
        self.page.get_by_role("tab", name="Phrase book").click()
        self.page.get_by_label("Search the phrases").fill(words)
        expect(self.page.locator("#book h3").first).not_to_have_text("Everyday phrases")
        self.page.get_by_role("button", name=f"Add: {example}", exact=True).first.click()

    def click_line(self, text):
        self.page.locator(".cm-line", has_text=text).first.click()

    @property
    def text(self):
        return self.page.evaluate("editorText()")

    @property
    def added(self):
        return added_to(self.text)


def added_to(text):
    return [line.strip() for line in text.removeprefix(START).split("\n")]


@pytest.fixture
def author(page, studio):
    studio.project.profile("practice", 'extends = "fast"')
    return Author(page, studio)


def with_other_values(example, chance):
    def word(_):
        return '"' + "".join(chance.choices(string.ascii_lowercase + "é ", k=chance.randint(1, 6))) + '"'

    example = re.sub(r'"[^"\n]*"(?!")', word, example)
    example = re.sub(r"\d+", lambda _: str(chance.randint(1, 3)), example)
    return re.sub(
        r"Backend|Architect|Billing", lambda _: chance.choice(["Ada", "Back", "Assistant"]), example
    )


@pytest.mark.timeout(600)
def test_every_example_of_the_phrase_book_stays_as_it_is_typed(author, studio):
    chance = random.Random(14)
    sides = (side for entry in studio.ask("phrases", words="") for side in (entry, entry["negation"]) if side)
    examples = dict.fromkeys(example for side in sides for example in side["examples"])
    lines = [line.strip() for each in examples for line in with_other_values(each, chance).split("\n")]
    author.start("every-example")
    # From inside the page, because a round trip for each key is slow. A short file is quick to draw.
    typed, under_offers = [], 0
    for start in range(0, len(lines), 12):
        text, count = author.page.evaluate("(lines) => typeAndEnter(lines)", lines[start : start + 12])
        typed += added_to(text)[:-1]
        under_offers += count
    assert typed == lines
    assert len(examples) > 200
    assert under_offers, "Enter was never pressed while there was an offer to take"


def test_enter_and_tab_take_only_a_chosen_offer_and_end_a_step(author):
    author.start("keys")
    assert author.type("Then Assistant repl")
    author.keys.press("Tab")
    assert author.type("ies") is False
    author.keys.press("Enter")

    author.type("Then ")
    author.offer("the reply …").click()
    expect(author.page.get_by_role("option").filter(has_text="the reply").first).to_contain_text("contains")
    author.type("starts w")
    author.keys.press("ArrowDown")
    expect(author.page.locator(".cm-completionInfo")).not_to_be_empty()
    author.keys.press("Enter")
    author.keys.press("Enter")  # with the blank still selected

    for ending in (["Enter"], ["Tab", "Enter"], ['"', "Enter"]):
        author.type("When I sa")
        author.offer('I say "hello"').click()
        author.type("tea")
        for key in ending:
            author.keys.press(key)
    assert author.added == [
        "Then Assistant replies",
        'Then the reply starts with "hello"',
        *['When I say "tea"'] * 3,
        "",
    ]
    author.keys.press("Tab")
    expect(author.page.locator(".cm-content")).not_to_be_focused()


def test_advice_keeps_the_comment_and_puts_no_guess_forward(author, page):
    author.start("advice")
    author.type('And the reply contians "a # b"  # ticket 7')
    page.get_by_role("button", name="Use this").click()
    assert author.added == ['And the reply contains "a # b"  # ticket 7']

    author.keys.press("Enter")
    author.type('And the bot keeps "password" secret # ticket 8')
    expect(page.locator(".finding")).to_contain_text("There is no step like this")
    expect(page.locator(".related")).to_have_count(3)
    expect(page.locator(".offer")).to_have_count(0)
    page.get_by_role("button", name='Choose: And the reply does not contain "…"').click()
    expect(page.locator(".finding")).to_contain_text("The text in this step is empty")
    author.type("password")
    assert author.added[1] == 'And the reply does not contain "password" # ticket 8'

    author.keys.press("Enter")
    author.type("And the bot should apologise")
    expect(page.locator(".finding")).to_contain_text("needs a model under [judge]")


def test_the_phrase_book_adds_a_step_only_where_it_is_valid(author, page):
    before = """\
        Feature: Placing
          Scenario Outline: Rows
            When I say "<word>"
            Then the reply is JSON with:
              | status | open |
              # and
              | order  | 7    |
            And Assistant replies

            Examples:
              | word |
              | tea  |
        """
    author.start("placing", dedent(before))
    page.get_by_role("tab", name="Phrase book").click()
    expect(page.locator("#book h3").first).to_have_text("Everyday phrases")
    author.click_line("| tea")
    author.add("does not say", 'Then the reply does not contain "kubectl"')
    author.type("sorry")
    author.click_line("status")
    author.add("team plans", "When I approve the plan")
    author.click_line("status")
    author.add("replies", "Then Assistant replies")
    author.add("chatting", "Given I am chatting with Assistant")
    page.get_by_role("button", name="New scenario").click()
    author.type("Another")
    author.add("I say", 'When I say "hello"')
    author.add("replies", "Then Assistant replies")
    after = """\
        Feature: Placing
          Scenario Outline: Rows
            Given I am chatting with Assistant
            When I say "<word>"
            Then the reply is JSON with:
              | status | open |
              # and
              | order  | 7    |
            Then Assistant replies
            And Assistant replies
            When I approve the plan
            Then the reply does not contain "sorry"

            Examples:
              | word |
              | tea  |

          Scenario: Another
            When I say "hello"
            Then Assistant replies
        """
    assert author.text == dedent(after)
    expect(page.get_by_text("The wording is fine")).to_be_visible()

    author.start("bare", "Feature: Bare\n")
    author.add("replies", "Then Assistant replies")
    assert author.text == "Feature: Bare\n\n  Scenario: What should happen\n    Then Assistant replies\n"


def test_only_what_the_target_can_run_is_offered_with_its_agents_and_tools(author, page, studio, bot):
    def shop(request):
        if request.method == "GET":
            return echo_bot(request)
        call = {"id": "1", "type": "function", "function": {"name": "find_parcel", "arguments": "{}"}}
        said = {"role": "assistant", "content": "Looking", "tool_calls": [call]}
        return {"choices": [{"index": 0, "message": said, "finish_reason": "stop"}]}

    team = 'agents = ["Front", "Claims"]\ntools = ["pay_out"]'
    studio.project.profile("desk", f'[target]\nkind = "adk"\nurl = "{bot.url}"\n{team}')
    author.start("desk", profile="desk")
    author.add("hands over", "Then Front hands over to Claims")
    expect(page.locator(".cast")).to_contain_text("Tools: pay_out")
    page.get_by_label("Search the phrases").fill("runbook")
    expect(page.locator("#book")).to_contain_text("No phrase that this profile can run")
    page.locator(".cm-content").press("Enter")
    assert not author.type("When I approve the pl")
    author.keys.press("Enter")
    author.type("Then Claims hands o")
    expect(author.offer("Claims hands over to Front")).to_be_visible()

    with Server(shop) as server:
        studio.project.bot(server.url, name="shop")
        author.start("shop", profile="shop")
        with page.expect_response(lambda answer: "cast" in answer.url and answer.json()["tools"]):
            page.get_by_role("button", name="Run file").click()
    expect(page.locator(".verdict h2")).not_to_be_empty()
    page.get_by_role("tab", name="Phrase book").click()
    expect(page.locator(".cast")).to_contain_text("Tools: find_parcel")
    page.locator(".cm-content").press("Control+End")
    author.type('And the tool "fi')
    author.offer("find_parcel").click()
    assert author.added == ['And the tool "find_parcel"']
