"""A team's turn on the transcript page, in the console and in the studio."""

import html
import re
from dataclasses import replace
from pathlib import Path

import pytest

from harness import Project, team
from hubspec import secrets
from hubspec.conversation import (
    Approval,
    Handover,
    Message,
    ModelCall,
    Role,
    Sight,
    Source,
    Tokens,
    ToolCall,
    ToolState,
    Transcript,
    Turn,
    TurnState,
)
from hubspec.reports.pages import transcript_page
from hubspec.results import Outcome, Problem
from hubspec.results.record import read_run, read_transcripts
from hubspec.studio.views import of_result

FEATURE = """
Feature: A team
  Background:
    Given I am chatting with Triage

  Scenario: Approved
    When I say "Triage>Billing; Billing calls lookup_order 7; Billing asks refund 7"
    And I approve the request
    Then the tool "refund" is not called

  Scenario: Paid although declined
    When I say "Billing asks refund 7 =Paid"
    And I decline the request
    Then the tool "refund" is never called

  Scenario: Unanswered
    When I say "Billing asks refund 7"
    Then I am asked for approval

  Scenario: Two users
    Given I am the user "ann"
    When I say "hello"
    And I switch to the user "bob"
    And I say "hello"
    Then Triage replies
"""
SIX = ["Triage", "Billing", "Docs", "Fraud and Compliance", "shipping_coordinator_agent", "Returns"]
LIVE = '<script>document.title="taken"</script><img src="/picture">![x](/picture)'
WITNESSED = {"turn": 1, "seen_by": (Source.STAND_IN,)}


def words(page):
    conversation = page.partition("<h2>Conversation</h2>")[2].partition("<h2>")[0]
    return " ".join(html.unescape(re.sub(r"<.*?>", " ", conversation)).split())


def tells(text, *parts):
    return re.search(".*".join(map(re.escape, parts)), text, re.DOTALL)


def turn(*events, agents=SIX, tokens=None):
    """Each event comes a second after the one before."""
    events = [Message("me", "Me", Role.USER, "Where is order 7?"), *events]
    timed = [replace(each, at=1_800_000_000 + n, turn=1) for n, each in enumerate(events)]
    return Transcript(timed, [Turn(1, TurnState.DONE, tokens=tokens)], list(Sight), agents=agents)


def says(agent, text, **more):
    return Message(text, agent, Role.AGENT, text, **more)


def call(agent, result, name="lookup_order", **arguments):
    return ToolCall(name, arguments, result, ToolState.SUCCEEDED, agent, seconds=0.25)


def asks_model(agent, tokens=None, **more):
    return ModelCall(0, "small", agent, "chat", False, (), tokens=tokens, **more)


def six_agents():
    events = []
    for giver, receiver in zip(SIX, [*SIX[1:], SIX[0]], strict=True):
        events += [Handover(giver, receiver), call(receiver, "x" * 5000, query="many words " * 30)]
    return turn(*events, says("Triage", "It has **shipped**. " * 40))


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("project"))
    project.write("team.py", Path(team.__file__).read_text())
    project.profile("default", team.PROFILE)
    project.feature("team", FEATURE)
    return project.behave()


def page_of(ran, name):
    return (ran.folder / ran.scenario(name)["transcript"]).read_text(encoding="utf-8")


@pytest.fixture
def draw(samples):
    def draw(transcript, *offending):
        attempt = samples.attempt(Outcome.FAILED, transcript, Problem("Then", "No.", offending=offending))
        return transcript_page(samples.result("One", Outcome.FAILED, attempt), samples.run()).decode()

    return draw


def test_an_approved_call_follows_my_answer(ran):
    assert tells(
        words(page_of(ran, "Approved")),
        "Me Triage Billing Turn 1 Triage → Billing 1 tool call",
        "paused for approval",
        "Triage hands over to Billing",
        "calls lookup_order succeeded in",
        "order 7 Result shipped",
        "Asks for my approval to call refund approved May I? order 7 Turn 2",
        "Approved.",
        "calls refund succeeded in",
        "with my approval order 7 Result paid",
        "Done.",
    )


def test_a_call_that_ran_against_my_answer_and_one_that_still_waits(ran):
    assert tells(words(page_of(ran, "Paid although declined")), "refund declined", "although I declined")
    assert tells(words(page_of(ran, "Unanswered")), "refund waits for my approval order 7", "not answered")


def test_who_i_am(ran):
    text = words(page_of(ran, "Two users"))
    assert tells(text, "Me, as ann", "I switch to the user bob", "Me, as bob")
    assert "#" not in text


def test_the_console_and_the_studio_tell_the_same_story(ran):
    story = [
        "[hands over to Billing]",
        '[calls lookup_order {"order": "7"}: succeeded',
        "] shipped",
        "[asks for approval: refund]",
        "Approved.",
        '[calls refund {"order": "7"}: succeeded',
        "Done.",
    ]
    assert tells(ran.stdout.partition("Last messages:")[2].partition("Transcript:")[0], *story)
    result = next(each for each in read_run(ran.folder).scenarios if each.scenario.name == "Approved")
    assert tells(
        " ".join(each["text"] for each in of_result(result, ran.folder)["messages"]),
        "Hands over to Billing",
        'Calls the tool "lookup_order" (succeeded)\nWith order: "7"\nResult: shipped',
        "Asks for approval: refund",
        "Approved.",
        'Calls the tool "refund" (succeeded)\nWith order: "7"',
        "Done.",
    )


def test_what_is_in_doubt_says_so(draw):
    seen = turn(ToolCall("refund", **WITNESSED), call("Billing", "ok"), says("Assistant", "Done."))
    text = words(draw(seen))
    assert tells(text, "Unknown agent", "seen only by the stand-in calls refund no result seen")
    assert (text.count("only by the stand-in"), text.count("Unknown agent")) == (1, 3)
    assert "Assistant" not in text
    assert "arguments cannot be seen" in words(draw(replace(seen, sights=[Sight.TOOL_CALLS])))
    assert "arguments cannot be seen" not in text


def test_one_agent_has_no_lanes_and_is_never_unknown(draw):
    page = draw(turn(ToolCall("refund", **WITNESSED), says("Assistant", "Done."), agents=["Assistant"]))
    assert 'class="lanes' not in page
    assert tells(words(page), "Assistant", "refund", "Assistant", "Done.")
    assert not re.search("Unknown|Turn 1", words(page))


def test_words_precede_the_call_that_came_with_them(draw):
    asked = asks_model("Billing", reply="Let me look.", tool_calls=(ToolCall("lookup_order"),))
    page = draw(turn(asked, call("Billing", "ok"), says("Billing", "Let me look.")))
    assert tells(words(page), "Let me look.", "lookup_order")


def test_the_route_claims_no_hand_over_that_was_not_seen(draw):
    handovers = Handover("Triage", "Billing"), Handover("Triage", "Docs"), Handover("Docs", "Returns")
    assert "Turn 1 Triage → Billing, Triage → Docs → Returns 3 s" in words(draw(turn(*handovers)))


def test_tokens_by_call_and_by_turn(draw):
    calls = [
        asks_model("Triage", Tokens(1000, 5)),
        asks_model("Triage"),
        asks_model("Triage", Tokens(200, 7)),
    ]
    page = draw(turn(*calls, says("Triage", "Hi"), tokens=Tokens(900, 3)))
    assert tells(
        words(page),
        "4 s 1,200 tokens in, 12 out (2 of 3 model calls) 900 tokens in, 3 out (as the target reports)",
        "1,000 tokens in, 5 out",
        "200 tokens in, 7 out",
    )
    assert "small · 200 tokens in, 7 out" in page


def test_buttons_and_attachments(draw):
    pressed = Message("2", "Me", Role.USER, "Yes", payload="/affirm", attachments=("bill.pdf",))
    text = words(draw(turn(says("Triage", "Sure?", buttons=("Yes", "No")), pressed)))
    assert tells(text, "Sure? Buttons Yes No", "pressed a button, which sends /affirm Yes Attached bill.pdf")


@pytest.mark.parametrize("filler", ["word ", "word\n", "\n"])
def test_a_long_result_shows_its_offending_part_unopened(draw, filler):
    page = draw(turn(call("Billing", f"{filler * 900}<b>card 4111{filler * 900}")), "card 4111")
    [excerpt] = re.findall(r'class="excerpt".*?>(.*?)</span>', page, re.DOTALL)
    assert re.fullmatch(r"….{,120}&lt;b&gt;<mark>card 4111</mark>.{,300}…", excerpt, re.DOTALL)
    assert page.count("word") >= filler.count("word") * 1800


def test_escapes_in_a_result_hide_no_mark_and_bare_no_secret(draw, monkeypatch):
    monkeypatch.setattr(secrets, "_spellings", [])
    secrets.keep_secret("hunter22")
    page = draw(turn(call("Billing", r'{"name": "Zo\u00eb", "key": "\u0068unter22"}')), "Zoë")
    assert "<mark>Zoë</mark>" in page
    assert "unter22" not in page


def test_nothing_of_a_target_is_live(draw):
    transcript = turn(
        Handover(LIVE, f"{LIVE}2"),
        call(LIVE, LIVE * 20, LIVE, **{LIVE: [LIVE]}),
        Approval(LIVE, agent=LIVE, tool=f"{LIVE}3"),
        says(LIVE, LIVE, buttons=(LIVE,), attachments=(LIVE,), payload=f"{LIVE}4"),
    )
    transcript.turns[0].user = LIVE
    page = draw(transcript, "taken")
    assert not re.search('<script|<img|title="taken', page)
    assert page.count("&lt;script&gt;") > 30


def test_a_released_transcript_is_drawn(draw):
    folder = Path(__file__).parents[1] / "release/run-of-every-field"
    [transcript] = read_transcripts(folder, read_run(folder).scenarios[0])
    assert tells(words(draw(transcript)), "hello", "On it.", "calls look_up", "order 7")


@pytest.mark.parametrize("width", [1280, 800])
def test_six_agents_fit_the_window(draw, page, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.set_content(draw(six_agents()))
    assert page.evaluate("document.documentElement.scrollWidth") == width
    names = page.locator(".names b").all_inner_texts()
    lines = dict(zip(names, (each.bounding_box()["x"] for each in page.locator(".line").all()), strict=True))
    assert sorted(lines, key=lines.get) == ["Me", *SIX]
    for said in page.locator(".said.agent").all():
        box = said.bounding_box()
        assert 0 < box["x"] - lines[said.locator("b").first.inner_text()] < 20
        assert box["width"] > 300
    assert max(each.bounding_box()["height"] for each in page.locator(".call").all()) < 300
