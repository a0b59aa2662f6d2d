"""JUnit XML agrees with the exit code, and parses whatever was said."""

import io
from xml.etree import ElementTree

import pytest

from hubspec.profiles import Project
from hubspec.reports.live import Reports
from hubspec.results import Outcome, Shard


def totals(path):
    suite = ElementTree.parse(path).find("testsuite")
    return [int(suite.get(name)) for name in ("tests", "failures", "errors", "skipped")]


def test_each_outcome(written):
    assert totals(written.folder / "junit.xml") == [10, 3, 1, 4]
    cases = ElementTree.parse(written.folder / "junit.xml").iter("testcase")
    found = {case.get("name"): (case[0].tag, case[0].get("message")) for case in cases}
    assert found["Down"] == ("error", "The hub is down.")
    assert found["Known"] == ("skipped", "Known failure: Explains itself again")
    assert found["Never"] == ("skipped", "Not run: Interrupted.")
    assert found["Repeated"] == ("failure", "All 3 must pass.")


def test_any_text_stays_text(written):
    case = list(ElementTree.parse(written.folder / "junit.xml").iter("testcase"))[3]
    spelt_out = r'<img src="/picture"> \x1b[31mred\x00 ]]> & \ud83d \uffff 🎉'
    assert spelt_out in case.get("name")
    assert spelt_out in case.find("failure").text


def test_it_is_whole_after_every_result_and_also_goes_to_the_junit_directory(samples, tmp_path):
    run, ci = samples.run(shard=Shard(2, 3)), tmp_path / "ci/xml"
    reports = Reports(
        run, tmp_path, Project(tmp_path), console=io.StringIO(), progress=False, junit_directory=ci
    )
    for number in range(1, 12):
        reports.add(samples.result("Bad", Outcome.FAILED, samples.failure()))
        assert totals(tmp_path / "junit.xml") == [number + 1, number, 1, 0]  # the error is the unfinished run
    reports.finish()
    assert totals(tmp_path / "junit.xml") == [11, 11, 0, 0]
    assert (ci / "TESTS-bot-2-of-3.xml").read_bytes() == (tmp_path / "junit.xml").read_bytes()


@pytest.mark.parametrize(
    ("outcome", "problems", "message"),
    [
        (Outcome.PASSED, ["after_all raised"], "after_all raised"),
        (Outcome.SKIPPED, [], "No scenario was executed"),
    ],
)
def test_a_run_that_fails_with_no_scenario_to_blame_is_not_green(
    samples, tmp_path, outcome, problems, message
):
    folder = samples.write(tmp_path, [samples.result("One", outcome)], problems=problems).folder
    assert message in ElementTree.parse(folder / "junit.xml").find(".//error").get("message")
