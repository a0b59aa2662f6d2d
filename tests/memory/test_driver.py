"""The memory phrases, through the real behave, against a Honcho that sets every trap of the real one."""

import json
import re

import pytest

from harness import CHECKOUT, Server

JOB = """
    Given a session "job" with:
      | peer  | observed | observes |
      | Alice | yes      |          |
      | Bob   | no       | yes      |
    When Alice says "I ship compilers" in "job"
"""

# Each scenario follows JOB. Its name, then its outcome, what the message must say, and its steps.
SCENARIOS = {
    "observers": ("passed", "", """
        Given a peer Dana
        Then Bob's memory of Alice contains "compilers"
        And the memory of Alice in "job" contains the exact text "I ship"
        And the memory of Alice does not contain the exact text "i ship"
        And Dana's memory of Alice is empty
    """),
    "queued later than the quiet window": ("failed", 'contains "rye"', """
        When Alice says "I bake rye [late]" in "job"
        Then Bob's memory of Alice does not contain "rye"
    """),
    "queued although reasoning is off": ("failed", 'contains "rye"', """
        Given the setting "reasoning.enabled" is off
        When Alice says "I bake rye [leaks]" in "job"
        Then Bob's memory of Alice does not contain "rye"
    """),
    "never queued": ("broken", "1 message had not been queued", """
        When Alice says "I bake rye [lost]" in "job"
        Then Bob's memory of Alice does not contain "rye" within 500 milliseconds
    """),
    "deriver stopped": ("broken", "1 item pending.*deriver is running", """
        When Alice says "I bake rye [stuck]" in "job"
        And I wait up to 1 second for the queue
        Then Bob's memory of Alice does not contain "rye"
    """),
    "misspelt observer": ("broken", 'no peer "Bbo". Did you mean "Bob"', """
        Then Bbo's memory of Alice is empty
    """),
    "misspelt card": ("broken", 'no peer "Alcie"', "Then Bob's card of Alcie is empty"),
    "misspelt session": ("broken", 'no session "jobs"', 'Then the memory of Alice in "jobs" is empty'),
    "misspelt context": ("broken", 'no session "jb"', 'Then the context of "jb" is empty'),
    "misspelt scope": ("broken", 'no scope "work"', 'Then the memory of Alice in the scope "work" is empty'),
    "misspelt question": ("broken", 'no peer "alice"', """
        When I ask Bob "Who?" about alice
        Then the reply is empty
    """),
    "misspelt speaker": ("broken", 'Did you mean "Alice".*Given a peer "Alcie"', """
        When Alcie says "I bake rye" in "job"
        Then the memory of Alice does not contain "rye"
    """),
    "numbered names": ("passed", "", """
        When Alice says "one" in "week_1"
        And Alice says "two" in "week_2"
        Then the context of "week_2" is exactly "Alice: two"
    """),
    "misspelt setting": ("broken", 'Did you mean "reasoning.enabled"', """
        Given the setting "reasoning.enable" is off
        Then the memory of Alice is not empty
    """),
    "setting of the wrong type": ("broken", "is on or off", """
        Given the setting "reasoning.enabled" is 0
        Then the memory of Alice is not empty
    """),
    "name that is a route": ("broken", "cannot use the name", """
        When Alice says "hi" in "../other"
        Then the memory of Alice is not empty
    """),
    "settings add up": ("passed", "", """
        Given the setting "reasoning.enabled" is off
        And the setting "reasoning.custom_instructions" is "Be brief"
        When Alice says "I bake rye" in "job"
        Then the memory of Alice does not contain "rye"
        Given the setting "reasoning.enabled" is unset
        When these messages are posted in "job":
          | peer  | message     | reasoning |
          | Alice | I keep bees |           |
          | Alice | I owe money | off       |
        Then the memory of Alice contains "bees"
        And the memory of Alice does not contain "money"
    """),
    "a member's part changes": ("passed", "", """
        Given a session "job" with:
          | peer  | observes |
          | Bob   | no       |
          | Carol | yes      |
        When Alice says "I bake rye" in "job"
        Then Bob's memory of Alice does not contain "rye"
        And Carol's memory of Alice contains "rye"
    """),
    "thousands": ("passed", "", """
        When these messages are posted in "job" from "long.csv"
        Then Bob's memory of Alice contains all of "compilers", "fact 0." and "fact 1049."
        And the memory of Alice in "job" contains "fact 0."
        And Bob's memory of Alice searched for "fact 77." does not contain "compilers"
    """),
    "facts of one time at a page's edge": ("passed", "", """
        When these messages are posted in "job" from "tied.csv"
        Then Bob's memory of Alice contains "tie 9 "
    """),
    "a fact that no page shows": ("broken", "its pages show only 1", """
        When Alice says "I bake rye [never listed]" in "job"
        Then Bob's memory of Alice does not contain "wheat"
    """),
    "finished items are deleted": ("passed", "", """
        When Alice says "I row" in "job"
        Then Bob's memory of Alice contains "I row"
        When Alice says "I bake rye [swept]" in "job"
        Then Bob's memory of Alice contains "rye"
    """),
    "a search without embeddings": ("broken", "would give recent facts instead.*embedding model", """
        Then Bob's memory of Alice searched for "[no embedding]" contains "compilers"
    """),
    "no scopes": ("broken", "This Honcho has no scopes.*81d8409b", """
        Given a scope "on-the-release" with the session "job"
        Then the memory of Alice is not empty
    """),
    "scopes": ("passed", "", """
        When Alice says "I bake rye" in "home"
        And Alice says "I row" in "club"
        Given a scope "work" with the session "job"
        Then the memory of Alice in the scope "work" contains "compilers"
        And the memory of Alice in the scope "work" does not contain "rye"
        And the context of "home" about Alice in the scope "work" contains all of "rye" and "compilers"
        Given a scope "sport" with the session "club"
        Then the memory of Alice in the scopes "work" and "sport" contains all of "compilers" and "row"
        And the memory of Alice in the scopes "work" and "sport" does not contain "rye"
    """),
    "dreams": ("passed", "", """
        When Bob dreams about Alice in "job"
        Then Bob's card of Alice contains all of "omni" and "compilers"
        And Alice's card is empty
        When Alice's card of Alice is refreshed
        Then Alice's card contains "card_refresh"
    """),
    "contexts": ("passed", "", """
        Then the summary of "job" is empty
        When Alice says "I bake rye" in "job"
        Then the summary of "job" is exactly "Of 2 messages"
        And the context of "job" contains all of "Of 2 messages" and "Alice: I ship compilers"
        And the context of "job" without a summary cut to 1 tokens is exactly "Alice: I bake rye"
        And the raw context of "job" is JSON with:
          | summary.content | Of 2 messages |
    """),
    "answers": ("passed", "", """
        When I ask Bob "What does she do?" about Alice
        Then the reply contains "compilers"
        And Bob's reply contains "compilers"
        And the judge agrees that the reply "mentions compilers"
        And the judge disagrees that Bob's memory of Alice in "job" "mentions rye"
        When I save the reply as "answer"
        And I save Bob's memory of Alice as "memory"
        And I ask Bob "And now?" about Alice with max reasoning in the format "memory/answer.schema.json"
        Then the reply's field "level" is exactly "max"
        And every reply contains "compilers"
    """),
    "one reply of two": ("failed", 'Reply 1 .Bob. does not contain "rye"', """
        When I ask Bob "What does she do?" about Alice
        And Alice says "I bake rye" in "job"
        And I ask Bob "And now?" about Alice
        Then every reply contains "rye"
    """),
    "null answer": ("failed", "is empty, so there is nothing to check", """
        When I ask Alice "Who is he?" about Bob
        Then the reply does not contain "rye"
    """),
    "failed answer": ("broken", "HTTP 500.*its model fails", """
        When I ask Bob "[model fails]" about Alice
        Then the reply does not contain "rye"
    """),
    "refused message": ("failed", 'refused to post in "job": messages: Too long$', f"""
        When Alice says "{"x" * 25_001}" in "job"
        Then the memory of Alice is not empty
    """),
}  # fmt: skip

FAILED_MODEL = """
    Scenario: failures count as completed
    When Alice says "I bake rye [model fails]" in "job"
    Then the memory of Alice does not contain "rye"
"""


@pytest.fixture(scope="module")
def ran(new_project):
    project = new_project()
    project.write("fixtures/long.csv", "peer,message\n" + "".join(f"Alice,fact {n}\n" for n in range(1050)))
    project.write(
        "fixtures/tied.csv", "peer,message\n" + "".join(f"Alice,tie {n} [tied]\n" for n in range(110))
    )
    scenarios = [f"Scenario: {name}{JOB}{steps}\n" for name, (_, _, steps) in SCENARIOS.items()]
    project.feature("memory", "\n".join(["Feature: Memory", *scenarios, FAILED_MODEL]))
    return project.behave("-j", "4")


def test_each_scenario_has_its_outcome_for_its_reason(ran):
    for name, (outcome, reason, _) in SCENARIOS.items():
        assert ran.outcome(name) == outcome, f"{name}: {ran.message(name)}"
        assert re.search(reason, ran.message(name).strip(), re.DOTALL), f"{name}: {ran.message(name)}"
    assert ran.outcome("failures count as completed") == "broken"
    assert "stored no fact at all" in ran.message("failures count as completed")
    assert "Traceback" not in ran.output

    transcript = ran.transcript("answers")["transcripts"][0]
    said = [(each["speaker"], each["text"]) for each in transcript["events"]]
    assert said[:3] == [
        ("Alice", "I ship compilers"),
        ("Me", "What does she do?"),
        ("Bob", "I ship compilers."),
    ]
    assert said[3][0] == "Memory"
    saved = {
        name: (ran.folder / path).read_text() for name, path in ran.scenario("answers")["artifacts"].items()
    }
    assert saved == {"answer": "I ship compilers.", "memory": "## Explicit Observations\n\nI ship compilers."}


def test_every_workspace_is_deleted_unless_it_is_kept(new_project, honcho):
    project = new_project()
    project.feature("f", f"Feature: F\nScenario: S{JOB}Then the memory of Alice is empty")
    before = set(honcho.answer.spaces)

    assert project.behave().outcome("S") == "failed"
    assert set(honcho.answer.spaces) == before

    kept = project.behave("-D", "keep=1")
    (name,) = set(honcho.answer.spaces) - before
    assert f'Kept the workspace "{name}"' in kept.output


def test_the_record_names_honchos_own_models(ran, new_project):
    project = new_project()
    project.profile("known", 'extends = "fake"\n[target]\nrepository = "honcho"')
    project.write("honcho/.env", "DERIVER_MODEL_CONFIG__MODEL=from-dotenv\nLLM_OPENAI_API_KEY=sk-never-shown")
    tables = ("deriver.model_config", "summary.model_config", "dialectic.levels.max.model_config")
    project.write("honcho/config.toml", "".join(f'[{table}]\nmodel = "from-toml"\n' for table in tables))
    project.feature("f", f"Feature: F\nScenario: S{JOB}Then the memory of Alice is not empty")
    env = dict.fromkeys(
        ["DERIVER_MODEL_CONFIG__MODEL", "DIALECTIC_LEVELS__max__MODEL_CONFIG__MODEL"], "from-env"
    )
    run = project.behave("-D", "profile=known", env=env).run

    parts = ("deriver", "dialectic.max", "summary", "embedding")
    assert [run["tested"][f"agent.{part}.model"] for part in parts] == [
        "from-dotenv",
        "from-env",
        "from-toml",
        "default",
    ]
    assert "sk-never-shown" not in json.dumps(run)
    assert ran.run["tested"]["agent.deriver.model"] == "unknown"


def test_a_wrong_key_is_broken_and_never_shown(new_project):
    project = new_project()
    project.feature("f", f"Feature: F\nScenario: S{JOB}Then the memory of Alice is not empty")
    ran = project.behave(env={"HONCHO_API_KEY": "wrong-key-77aa1"})

    assert ran.outcome("S") == "broken"
    assert "admin key" in ran.message("S")
    assert "wrong-key-77aa1" not in ran.output + json.dumps(ran.run)


def test_a_server_that_is_not_honcho_is_broken_and_nothing_is_deleted(new_project):
    project = new_project()
    project.feature("f", f"Feature: F\nScenario: S{JOB}Then the memory of Alice is empty")
    with Server(lambda request: {"status": "ok"}) as other:
        ran = project.behave(env={"HONCHO_URL": other.url})

    assert ran.outcome("S") == "broken"
    assert [request.method for request in other.requests] == ["GET", "POST"]


def test_the_default_profile_skips_every_shipped_scenario(new_project, tmp_path):
    ran = new_project().behave("-D", "profile=fast", "-D", f"out={tmp_path}", "features/memory", cwd=CHECKOUT)

    assert len(ran.outcomes) >= 10
    assert set(ran.outcomes.values()) == {"skipped"}


def test_faulty_tables_and_files_are_refused_before_the_run(new_project):
    faults = {
        'Given a session "s" with:\n| peer | observes |\n| A | maybe |': '"observes" is yes or no',
        'Given a session "s" with:\n| peer |\n| A |\n| A |': "names A twice",
        'When these messages are posted in "s":\n|peer|message|time|\n|A|hi|noon|': '"noon" should',
        'When these messages are posted in "s" from "chat.jsonl"': 'line 2: There is no column "tme"',
        'When these messages are posted from "plain.csv"': 'plain.csv row 2: It names no "session"',
        'When these messages are posted from "plane.csv"': 'Did you mean "plain.csv"',
        'When these messages are posted from "twin.csv"': "features/a/twin.csv or features/b/twin.csv",
        'When I ask A "q" about B in the format "plain.csv"': "should be a JSON object",
    }
    project = new_project()
    project.write(
        "fixtures/chat.jsonl", '{"peer": "A", "message": ""}\n{"peer": "A", "message": "", "tme": ""}'
    )
    for name in ("plain.csv", "a/twin.csv", "b/twin.csv"):
        project.write(f"features/{name}", "peer,message\nA,hi\n")
    project.feature("f", "\n".join(["Feature: F", "Scenario: S", *faults, "Then A's card is empty"]))
    ran = project.behave("--dry-run")

    assert ran.code != 0
    assert [reason for reason in faults.values() if reason not in ran.output] == [], ran.output
