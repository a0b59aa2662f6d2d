"""The learning phrases, on a practice hub that outlives the run and already holds someone's learning."""

import re

import httpx
import pytest

from harness import CHECKOUT, Project

KEY = "nj_learning_test"
OLDER = "An older note about tests"

FAILING = {
    "Then 2 learnings are listed for Backend": "lists 1 learning, not exactly 2",
    "Then no learning is listed": "The hub lists 1 learning",
    "Then at least 1 learning is listed in the global scope": "lists 0 learnings",
    'Then some learning contains "older"': "there is none that contains",
    'Then no learning contains "tests"': 'Learning 1 contains "tests"',
    'Then every learning for Architect contains "tests"': "no learning to check",
    'When I forget the learning "older"\nThen no learning is listed': "none was forgotten",
    'When I search the learnings for "tests"\nThen the search finds 2 learnings': "finds 1 learning",
    'When I search the learnings for "tests" for Architect\nThen some search result is not empty': (
        "no search result"
    ),
    'When I search the learnings for "zebra"\nThen the search finds 0 learnings': "finds 1 learning",
    "Then the search finds 0 learnings": "No search has been made",
    "When I import the exported learnings\nThen the import adds 0 learnings": "Nothing has been exported",
    "When I export my learnings\nAnd I import the exported learnings\nThen the import adds 1 learning": (
        "added 0 learnings"
    ),
    'When I forget the learning "tests"\nAnd I export my learnings\nThen no learning is listed': "holds no",
    'When I say "hello"\nThen a learning is proposed': "No learning was proposed",
    'When I say "remember that I like tea"\nThen no learning is proposed': "I like tea",
    'When I say "remember that I like tea"\nThen a learning is proposed for Backend': "for Assistant, not",
    "Then Backend is ready to be tuned": "not ready to be tuned",
    'Then the name of Backend\'s tuned model contains "frontend"': "nj-backend",
    "Given learning is switched off\nThen no learning is listed": "refused to list",
}
PASSING = [
    'When I say "hello"\nThen no learning is proposed',
    'When I search all the learnings for Backend\nThen every search result contains "small"',
    'Then no learning for Architect contains "tests"',
    'Given a team of Architect and Backend\nWhen I ask the team to "plan a release"\n'
    'And I teach Backend "Ship on Monday" in this collaboration\n'
    "Then 1 learning is listed in this collaboration\nAnd 1 learning is listed in the collaboration scope",
]
BROKEN = {
    f'When I teach Backend "{OLDER}"\nThen 2 learnings are listed': "before this scenario began",
    'Given the pack "specialist-tunning" is switched on\nThen 1 learning is listed': '"specialist-tuning"',
}
CASES = [*FAILING, *PASSING, *BROKEN]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return Project(tmp_path_factory.mktemp("learning"))


@pytest.fixture(scope="module")
def hub(project):
    env = {"NEURAL_JUNKIE_API_KEY": KEY, "NEURAL_JUNKIE_RATE_LIMIT": "0"}
    server = project.start("hubspec", "serve", "--port", "0", env=env)
    try:
        url = re.search(r"http://\S+", server.stdout.readline())[0]
        with httpx.Client(
            base_url=url, headers={"Authorization": f"Bearer {KEY}"}, trust_env=False
        ) as client:
            backend = next(each for each in client.get("/api/agents").json() if each["type"] == "backend")
            switch(client, True)
            client.post(
                "/api/learnings", json={"agent_id": backend["id"], "content": OLDER}
            ).raise_for_status()
            switch(client, False)
            yield client
    finally:
        server.kill()
        server.communicate()


def switch(hub, on):
    hub.put("/api/packs/specialist-tuning", json={"enabled": True}).raise_for_status()
    hub.put("/api/settings", json={"features": {"personal_learning_enabled": on}}).raise_for_status()


def attach(project, hub, *, exclusive):
    project.profile(
        "attached",
        f"""
        [target]
        kind = "hub"
        url = "{hub.base_url}"
        api_key = "{KEY}"
        rate_limit = false
        exclusive = {str(exclusive).lower()}
        [roster]
        Architect = "SoftwareArchitect"
        Backend = "BackendEngineer"
        [timeouts]
        quiet = "80ms"
        """,
    )
    return "-D", "profile=attached"


@pytest.fixture(scope="module")
def ran(project, hub):
    background = 'Background:\nGiven learning is switched on\nWhen I teach Backend "Keep tests small"\n'
    project.feature(
        "cases", background + "".join(f"Scenario: {n}\n{steps}\n" for n, steps in enumerate(CASES))
    )
    project.write("features/saving.feature", (CHECKOUT / "features/learning/saving.feature").read_bytes())
    return project.behave(*attach(project, hub, exclusive=True))


@pytest.mark.parametrize("steps", CASES)
def test_each_check_says_what_it_found(ran, steps):
    name = str(CASES.index(steps))
    outcome = "failed" if steps in FAILING else "broken" if steps in BROKEN else "passed"
    assert ran.outcome(name) == outcome, ran.message(name)
    assert {**FAILING, **BROKEN}.get(steps, "") in ran.message(name)


def test_an_older_learning_disturbs_no_count(ran):
    assert {outcome for name, outcome in ran.outcomes.items() if not name.isdigit()} == {"passed"}


def test_settings_are_put_back_and_only_its_own_learnings_removed(ran, hub):
    assert hub.get("/api/settings").json()["features"] == {"personal_learning_enabled": False}
    switch(hub, True)
    assert [each["content"] for each in hub.get("/api/learnings").json()] == [OLDER]
    switch(hub, False)


def test_no_setting_is_changed_on_a_hub_that_may_be_shared(ran, project, hub):
    shared = project.behave(*attach(project, hub, exclusive=False), "features/saving.feature")
    assert set(shared.outcomes.values()) == {"skipped"}
    assert shared.code != 0
