"""Against a real Honcho whose model calls go to the stand-in's port, as docs/honcho.md describes.

Run these one at a time (no xdist): there is one such port.
"""

import json
import os
import urllib.request

import pytest

from harness import CHECKOUT, SHARED, Project, wait_until

URL = os.environ.get("HONCHO_TEST_URL", "")
CASES = SHARED / "reference" / "honcho" / "cases"

pytestmark = pytest.mark.skipif(not URL, reason="HONCHO_TEST_URL names no Honcho server")


def our_workspaces():
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(f"{URL}/v3/workspaces/list?size=100&reverse=true", data=b"") as response:
        return {each["id"] for each in json.load(response)["items"] if each["id"].startswith("hubspec-")}


@pytest.fixture
def project(tmp_path):
    before = our_workspaces()
    project = Project(tmp_path)
    project.env |= {"HUBSPEC_PROFILE": "honcho-scripted", "HONCHO_URL": URL}
    yield project
    wait_until(lambda: our_workspaces() <= before)


def test_the_shipped_features_pass(project):
    ran = project.behave("features/memory", cwd=CHECKOUT)

    assert ran.code == 0, ran.output
    assert sorted(set(ran.outcomes.values())) == ["known", "passed"]


def test_reads_see_past_the_most_facts_that_honcho_shows(project):
    rows = (f"old,Alice,I own item{n:03}a and item{n:03}b\n" for n in range(130))
    project.write("fixtures/long.csv", "session,peer,message\n" + "".join(rows))
    project.feature(
        "long",
        """
        Scenario: Long
          When these messages are posted from "long.csv"
          And Alice says "I bake rye" in "new"
          Given a scope "past" with the session "old"
          Then the memory of Alice contains all of "item000a", "item129a", "rye" and "Older Observations"
          And the memory of Alice in "old" contains all of "item000a", "item129a" and "Older Observations"
          And the memory of Alice in the scope "past" contains all of "item000a" and "Older Observations"
          And the memory of Alice in the scopes "past" contains all of "item000a" and "Older Observations"
          But the memory of Alice in "old" does not contain "rye"
          And the memory of Alice in the scope "past" does not contain "rye"
          And the memory of Alice in the scopes "past" does not contain "rye"
        """,
    )
    ran = project.behave()

    assert ran.code == 0, ran.output


def test_changes_of_mind_reach_the_server(project):
    project.feature(
        "changes",
        """
        Scenario: Changes
          Given the setting "reasoning.enabled" is off
          And a session "job" with:
            | peer | observes |
            | Bob  | no       |
          When Alice says "I bake rye" in "job"
          Given the setting "reasoning.enabled" is unset
          And a session "job" with:
            | peer | observes |
            | Bob  | yes      |
          When Alice says "I ship compilers" in "job"
          And Bob's card of Alice is refreshed
          Then Bob's memory of Alice searched for "compilers" contains "compilers"
          And Bob's card of Alice contains "compilers"
          And the context of "job" about Alice without a summary cut to 400 tokens contains "said: I ship"
          But the memory of Alice does not contain "rye"

        Scenario: A failed model
          Given the model fails during derivation
          When Alice says "I bake rye" in "job"
          Then the memory of Alice does not contain "rye"
        """,
    )
    ran = project.behave()

    assert ran.outcomes == {"Changes": "passed", "A failed model": "broken"}, ran.output
    assert "stored no fact at all" in ran.message("A failed model")


@pytest.mark.skipif(not CASES.is_dir(), reason="Honcho's own cases are not beside this checkout")
def test_honchos_judge_free_cases_pass_once_converted(project):
    cases = [path for path in CASES.glob("*.json") if "llm_judge" not in path.read_text()]
    assert project.hubspec("convert", *cases, "--to", "features").code == 0
    ran = project.behave()

    assert ran.outcomes == {path.stem: "passed" for path in cases}, ran.output
