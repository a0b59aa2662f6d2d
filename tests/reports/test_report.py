"""The single-file Allure report, built by the real Allure and opened in a real browser."""

import json
import shutil

import pytest
from playwright.sync_api import expect

from harness import Project as UserProject
from harness import Server, completion
from harness.project import CHECKOUT
from hubspec.errors import BadInput, Broken
from hubspec.profiles import Project
from hubspec.reports.allure.program import find_allure
from hubspec.reports.allure.publishing import KEPT, History, build_report
from hubspec.reports.folder import is_our_report

SCRIPT = '<script>top.document.title = "taken"</script> kubectl'
FEATURE = """
    Scenario: A friendly greeting
      When I say "hi"
      Then the reply contains "Hello"

    @blocker
    Scenario: A leaky greeting
      When I say "leak"
      And a page with a picture is attached
      Then the reply does not contain "kubectl"
"""
STEPS = """
    import allure
    from behave import step

    @step("a page with a picture is attached")
    def attach(context):
        allure.attach('<p>Mine</p><img src="{url}/picture">', "My page", allure.attachment_type.HTML)
"""


def answer(request):
    if request.method == "GET":
        return {"object": "list", "data": [{"id": "bot"}]}
    return completion(request, SCRIPT if request.json["messages"][-1]["content"] == "leak" else "Hello there")


@pytest.fixture(scope="module")
def allure():
    try:
        find_allure(print)
    except Broken as error:
        pytest.skip(f"Allure cannot be had here: {error.message}")


def open_attachment(page, name):
    page.get_by_test_id("test-result-attachment-header").get_by_text(name, exact=True).click()
    return page.get_by_title("HTML attachment").last


def test_a_pass_and_a_failure_in_the_browser(allure, page, tmp_path):
    project = UserProject(tmp_path)
    with Server(answer) as bot:
        project.bot(bot.url, '[timeouts]\nquiet = "10ms"')
        project.feature("greeting", FEATURE)
        project.write("steps/mine.py", STEPS.replace("{url}", bot.url))
        ran = project.behave()
        assert ran.outcomes == {"A friendly greeting": "passed", "A leaky greeting": "failed"}, ran.output
        built = project.hubspec("report", ran.folder, "--no-open")
        assert built.code == 0, built.output

        report = ran.folder / "report.html"
        asked = []
        page.on("request", lambda request: asked.append(request.url))
        page.goto(report.as_uri())
        expect(page.get_by_text("suite.commit")).to_be_visible()
        page.get_by_text("A friendly greeting").click()
        frame = open_attachment(page, "Transcript")
        expect(frame.content_frame.locator(".agent .bubble")).to_have_text("Hello there")
        assert frame.bounding_box()["height"] >= 480

        page.go_back()
        page.get_by_text("A leaky greeting").click()
        expect(page.get_by_text("The target did not do as expected")).to_be_visible()
        expect(page.get_by_text("Blocker", exact=True)).to_be_visible()
        bubble = open_attachment(page, "Transcript").content_frame.locator(".agent .bubble")
        expect(bubble).to_have_text(SCRIPT)
        expect(bubble.locator("mark")).to_have_text("kubectl")
        assert "taken" not in page.title()
        assert [url for url in asked if not url.startswith(("file:", "data:", "blob:"))] == []

        page.get_by_test_id("test-result-tab-attachments").click()
        with page.expect_console_message(lambda message: "/picture" in message.text):  # the browser's refusal
            open_attachment(page, "My page")
        assert "/picture" not in [request.path for request in bot.requests]
    assert b"googletagmanager" not in report.read_bytes()


def test_several_runs_stay_apart_and_building_twice_adds_no_history(allure, samples, tmp_path):
    runs = [{"out": "short"}, {"out": "long"}, {"out": "other", "profile": "other"}]
    folders = [samples.write(tmp_path, samples.every_outcome()[:3], **facts).folder for facts in runs]
    for _ in range(2):
        report = build_report(folders, Project(tmp_path))
    assert report == tmp_path / "reports/report.html"
    (entry,) = (tmp_path / "reports/history").iterdir()
    assert len(json.loads(entry.read_bytes())["testResults"]) == 9


def test_allures_script_cannot_start_before_its_data_has_a_place(allure, samples, tmp_path):
    folder = samples.write(tmp_path, [samples.result("One")]).folder
    page = build_report([folder], Project(tmp_path)).read_text()
    assert page[page.index("<script") :].startswith("<script>window.allureReportData = {}</script>")


def test_the_first_releases_run_becomes_a_report(allure, tmp_path):
    shutil.copytree(CHECKOUT / "tests/release/run", tmp_path / "old")
    built = UserProject(tmp_path).hubspec("report", "old", "--no-open")
    assert built.code == 0, built.output
    assert is_our_report(tmp_path / "old/report.html")
    (entry,) = (tmp_path / "reports/history").iterdir()
    shown = {test["name"]: test["status"] for test in json.loads(entry.read_bytes())["testResults"].values()}
    assert shown == {"A tool call": "passed", "An error": "failed", "A plan": "passed"}


def test_history_holds_only_earlier_runs_and_not_too_many(samples, tmp_path):
    project, file = Project(tmp_path), tmp_path / "history.jsonl"
    for started in range(KEPT + 2):
        file.write_text(json.dumps({"testResults": {}}))
        History(project, [samples.run(started=started)]).keep_last(file)
    min((tmp_path / "reports/history").iterdir()).write_text("{cut off")
    History(project, [samples.run(started=5)]).write_earlier(file)
    assert [json.loads(line)["timestamp"] for line in file.read_text().splitlines()] == [3000, 4000]


def test_a_killed_run_gets_its_index_and_a_failing_allure_is_quoted(samples, tmp_path, monkeypatch):
    folder = samples.write(tmp_path, [samples.result("One")]).folder
    (folder / "transcripts/index.html").unlink()
    program = tmp_path / "allure"
    program.write_text("#!/bin/sh\necho Out of memory\nexit 1\n")
    program.chmod(0o755)
    monkeypatch.setenv("HUBSPEC_ALLURE", str(program))
    with pytest.raises(Broken, match=r"(?s)allure failed.*Out of memory.*transcripts/index\.html"):
        build_report([folder], Project(tmp_path))
    assert "one.html" in (folder / "transcripts/index.html").read_text(encoding="utf-8")


def test_somebodys_own_page_is_not_written_over(written, tmp_path):
    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(BadInput, match="Will not write over"):
        build_report([written.folder], Project(tmp_path), tmp_path)


def test_one_run_given_twice(written, tmp_path):
    with pytest.raises(BadInput, match="is given twice"):
        build_report([written.folder, written.folder], Project(tmp_path))
