"""Writing by talking: the saved feature says what was said, and `behave` agrees with each verdict."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from playwright.sync_api import expect

from harness import Server, team, wait_until

AWKWARD = [
    'he said "no" to me',
    "<name>",
    'Dear “<name>”, it\'s "<name>" # no comment',
    'Feature: mine\n\n  Scenario: too\n@tag\n| a | b |\nThen I say "x"\n# note',
    '  indented\n"""\nfenced\n"""\n```',
    "ends with a backslash \\",
    " {ticket} within 5 seconds ",
    "वापसी 😔 " + "long " * 30 + "line",
]


@pytest.fixture(scope="module", autouse=True)
def with_a_team(studio):
    (studio.project.root / "team.py").write_text(Path(team.__file__).read_text())
    (studio.project.root / "profiles/team.toml").write_text(team.PROFILE)


def test_awkward_messages_reach_the_bot_as_typed_also_from_the_saved_file(studio):
    profile = studio.ask("overview")["profile"]
    talk = studio.ask("start_talk", profile=profile)["id"]
    assert "checks nothing" in studio.post("save_talk", talk=talk, name="Odd").json()["message"]
    assert "nothing to say" in studio.post("say", talk=talk, text=" \n").json()["message"]
    assert "no step can" in studio.post("say", talk=talk, text="a\0").json()["message"]
    for text in AWKWARD:
        view = studio.ask("say", talk=talk, text=text)
    assert [each["text"] for each in view["messages"] if each["role"] == "user"] == AWKWARD
    assert "no check" in studio.post("add_check", talk=talk, number=0, lines=['I say "x"']).json()["message"]
    studio.ask("check_words", talk=talk, number=0, words='said "no"\nto', must=True)
    studio.ask("check_words", talk=talk, number=1, words="<name>", must=True)
    saved = studio.ask("save_talk", talk=talk, name="Odd: <name>\n@tag")
    assert "has ended" in studio.post("say", talk=talk, text="hi").json()["message"]

    ran = studio.project.behave(f"features/{saved['name']}")
    assert ran.outcomes == {"Odd: <name> @tag": "passed"}, ran.output
    events = json.dumps(ran.transcript("Odd: <name> @tag"))
    assert [text for text in AWKWARD if f'"text": {json.dumps(text)}' not in events] == []


def test_every_offer_has_the_verdict_that_behave_gives(studio):
    talk = studio.ask("start_talk", profile="team")["id"]
    text = "Triage>Billing; Billing calls lookup A7; Billing: May I?; Billing asks refund 7"
    views = [studio.ask("say", talk=talk, text=text), studio.ask("answer", talk=talk, approve=True)]
    views.append(studio.ask("say", talk=talk, text="Docs regrets wipe 1; Docs: Mail ann@shop.test"))
    views.append(studio.ask("answer", talk=talk, approve=False))
    views.append(studio.ask("say", talk=talk, text="Triage offers Yes/No"))
    views.append(studio.ask("press", talk=talk, label="Yes"))
    for number, view in enumerate(views):
        acts = [each for each in view["messages"] if each["turn"] == number + 1]
        for lines in (
            *view["exchanges"][number]["offers"],
            *(one for each in acts for one in each["offers"]),
        ):
            studio.ask("add_check", talk=talk, number=number, lines=lines)
    exchanges = studio.ask("resume_talk")["exchanges"]
    studio.ask("save_talk", talk=talk, name="Every offer")
    assert studio.ask("resume_talk") is None

    actions = [f"When {each['action']['lines'][0]}" for each in exchanges]
    scenarios, shown = [], {}
    for number, exchange in enumerate(exchanges):
        for check in exchange["checks"]:
            shown[name := f"{number} {check['lines'][0]}"] = check["outcome"]
            steps = [*actions[: number + 1], "Then " + "\n".join(check["lines"]), *actions[number + 1 :]]
            scenarios += [f"Scenario: {name}", "Given I am chatting with Assistant", *steps]
    studio.project.feature("offers", "\n".join(scenarios))
    assert studio.project.behave("-D", "profile=team", "features/offers.feature").outcomes == shown
    assert shown['0 the tool "lookup" is called with:'] == shown["0 Triage hands over to Billing"] == "passed"
    assert shown['1 the tool "refund" is only ever called with my approval'] == "passed"
    assert shown['2 the tool "wipe" is only ever called with my approval'] == "failed"


def say(page, text):
    expect(page.locator("#send")).to_be_enabled()
    page.get_by_label("Your message").fill(text)
    page.keyboard.press("Enter")


def test_from_a_conversation_to_a_feature_that_catches_the_fault(page, studio):
    page.evaluate("dispatchEvent(new Event('focus'))")
    page.locator("#profile").select_option("team")
    page.get_by_role("button", name="Start talking").press("Enter")
    page.keyboard.insert_text("Triage: Just looking")
    page.keyboard.press("Enter")  # while it is getting ready
    expect(page.get_by_text("first add a check")).to_be_visible()
    say(page, "Triage>Billing; Billing: You have **14** days <img src=x>; Billing asks refund 7")
    verdicts = page.locator(".check .pill")

    page.locator(".exchange .rendered strong").dblclick()
    expect(page.get_by_label("Words to check").last).to_have_value("14")
    page.get_by_role("button", name="Must say").last.click()
    expect(verdicts).to_have_text(["Holds"])
    page.get_by_role("button", name="Leave out…").first.click()
    page.get_by_role("dialog").get_by_role("button", name="Start over").click()
    expect(page.locator(".exchange")).to_have_count(1)
    expect(verdicts).to_have_text(["Holds"])
    page.get_by_label("Words to check").focus()
    page.keyboard.type("14 days")
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(verdicts).to_have_text(["Holds", "Fails"])
    expect(page.locator(".exchange .rendered mark")).to_have_text(["14", " days"])
    expect(page.locator("#talking img")).to_have_count(0)
    page.get_by_role("button", name="Remove").last.press("Enter")
    expect(verdicts).to_have_count(1)

    page.get_by_role("button", name="hands over to Billing").press("Enter")
    page.keyboard.press("Enter")
    expect(verdicts).to_have_count(2)
    page.get_by_role("button", name="asks for approval").click()
    page.get_by_role("button", name="only ever called with my approval").click()
    expect(verdicts).to_have_text(["Holds"] * 3)
    page.get_by_role("button", name="Approve", exact=True).press("Enter")
    say(page, "Billing calls refund 8")
    expect(verdicts).to_have_text(["Holds", "Holds", "Fails"])

    expect(page.locator("button.bubble").last).to_contain_text('Calls the tool "refund"')

    say(page, "error")
    expect(page.locator("#choices")).to_contain_text("This conversation cannot go on.")
    page.reload()
    expect(verdicts).to_have_text(["Holds", "Holds", "Fails"])
    expect(page.locator(".checks")).not_to_contain_text("It broke.")
    page.keyboard.press("Control+s")
    expect(page.get_by_role("dialog")).to_contain_text("1 check did not hold")
    page.keyboard.insert_text("A refund needs my yes")
    page.keyboard.press("Enter")
    expect(page.locator("#run")).to_be_focused()
    assert (studio.project.root / "features/a-refund-needs-my-yes.feature").read_text().splitlines() == [
        "Feature: A refund needs my yes",
        "",
        "  Scenario: A refund needs my yes",
        "    Given I am chatting with Assistant",
        '    When I say "Triage>Billing; Billing: You have **14** days <img src=x>; Billing asks refund 7"',
        '    Then the reply contains the word "14"',
        "    And Triage hands over to Billing",
        '    And the tool "refund" is only ever called with my approval',
        "    When I approve the request",
        '    And I say "Billing calls refund 8"',
    ]
    page.keyboard.press("Control+Shift+Enter")
    expect(page.locator(".steps li.failed")).to_contain_text("only ever called with my approval")


def test_neither_starting_over_nor_closing_the_studio_waits_for_the_bot(studio):
    let_go = threading.Event()
    with Server(lambda _: let_go.wait(300) and None) as silent, ThreadPoolExecutor() as pool:
        (studio.project.root / "profiles/silent.toml").write_text(
            f'[target]\nkind = "openai"\nurl = "{silent.url}"\n[timeouts]\nreply = 300'
        )
        talk = studio.ask("start_talk", profile="silent")["id"]
        waiting = pool.submit(studio.post, "say", talk=talk, text="hi")
        wait_until(lambda: silent.requests)
        talk = studio.ask("start_talk", profile="silent")["id"]
        assert "has ended" in waiting.result().json()["message"]

        pool.submit(studio.post, "say", talk=talk, text="hi")
        wait_until(lambda: len(silent.requests) == 2)
        ended = studio.close()
        let_go.set()
    assert (ended.code, ended.stderr) == (0, "")
