"""The page, as an author uses it in a browser."""

from playwright.sync_api import expect

from hubspec.authoring.init.profile import template

GREETING = 'Feature: Shared\n  Scenario: One\n    When I say "hi"\n    Then Assistant replies\n'


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def open_feature(page, studio, name, text):
    path = studio.project.feature(name, text)
    page.evaluate("dispatchEvent(new Event('focus'))")
    page.get_by_title(f"{name}.feature", exact=True).click()
    expect(page.locator("#file-name")).to_have_text(f"{name}.feature")
    return path


def type_at_end(page, text):
    page.locator(".cm-content").press("Control+End")
    page.keyboard.insert_text(text)


def test_from_a_typo_through_a_failure_to_a_pass(page, studio):
    press(page, "Write a scenario")
    page.get_by_label("What is it about?").fill("Manners")
    press(page, "Create")
    expect(page.get_by_text("The wording is fine")).to_be_visible()
    page.keyboard.press("Enter")
    page.keyboard.insert_text('And the reply does not contian "said"')
    expect(page.locator(".offer code")).to_have_text('And the reply does not contain "said"')
    press(page, "Run the scenario at the cursor")
    expect(page.locator("#cards .trouble")).to_contain_text("contian")
    expect(page.locator("#cards .trouble")).to_contain_text("suggestions under the editor")
    expect(page.locator("#cards .trouble")).not_to_contain_text("hubspec")
    press(page, "Use this")
    press(page, "Run file")

    expect(page.locator(".verdict h2")).to_have_text("1 failed")
    expect(page.locator("#run-actions > button")).to_have_text(
        ["Recheck these replies", "What changed?", "Report"]
    )
    expect(page.locator(".said.agent mark")).to_have_text("said")
    expect(page.locator(".problem")).to_contain_text("""Assistant's reply contains "said\"""")
    expect(page.locator(".cm-line.failed")).to_contain_text("does not contain")

    page.locator(".cm-line.failed").click()
    page.keyboard.press("End")
    for _ in 'said"':
        page.keyboard.press("Backspace")
    page.keyboard.insert_text('sorry"')
    expect(page.get_by_text("You have edited the file since")).to_be_visible()
    expect(page.locator(".margin .icon")).to_have_count(0)
    page.keyboard.press("Control+End")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".verdict h2")).to_have_text("1 passed")
    expect(page.locator(".margin .icon.passed")).to_have_count(4)
    saved = (studio.project.root / "features/manners.feature").read_text()
    assert saved.endswith('replies\n    And the reply does not contain "sorry"\n')

    studio.project.write("features/first.feature", template("first.feature"))
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.get_by_title("first.feature", exact=True)).to_be_visible()
    press(page, "Run more…")
    expect(page.get_by_label("without the samples")).to_be_checked()
    press(page, "Run")
    expect(page.locator("#summary")).to_contain_text("My own features")
    expect(page.locator(".verdict h2")).to_have_text("1 passed")

    press(page, "Report")
    expect(page.get_by_role("link", name="Open the transcripts instead")).to_be_visible()


def test_one_scenario_is_watched_as_text_and_stopped(page, studio):
    markup = "<img src=x onerror=alert(1)>"
    scenarios = f"""
        Scenario: Not this one
          When I say "hi"
          Then Assistant replies
        Scenario: {markup}
          When I say "<b>bold</b>"
          And I say "wait"
          Then Assistant replies
        """
    open_feature(page, studio, markup, scenarios)
    page.get_by_title("Run this scenario").last.click()
    expect(page.locator(".user .bubble, .raw > div")).to_have_text(
        ["<b>bold</b>", "You said: <b>bold</b>", "wait"]
    )
    expect(page.locator(".steps .icon.passed")).to_have_count(2)
    expect(page.locator(".steps li.running")).to_have_text("Then Assistant replies")
    expect(page.locator(".card > summary b")).to_have_text([markup])
    expect(page.locator(".columns img")).to_have_count(0)
    press(page, "Stop")
    expect(page.locator(".verdict h2")).to_contain_text("Stopped")
    expect(page.locator(".card")).to_contain_text("You stopped the run.")


def test_unsaved_text_survives_another_file_a_reload_a_conflict_and_the_studio(page, studio):
    path = open_feature(page, studio, "shared", GREETING)
    type_at_end(page, "# mine")
    open_feature(page, studio, "other", GREETING)
    with page.expect_event("dialog") as asked:
        page.once("dialog", lambda dialog: dialog.dismiss())
        page.evaluate("setTimeout(() => location.reload())")
    assert asked.value.type == "beforeunload"

    open_feature(page, studio, "shared", GREETING + "# theirs")
    press(page, "Save")
    expect(page.locator(".versions mark")).to_have_text(["# mine", "# theirs"])
    press(page, "Cancel")

    path.write_text(GREETING + "# theirs again")
    press(page, "Save")
    press(page, "Keep both")
    expect(page.locator("#file-name")).to_have_text("shared-mine.feature")
    assert path.read_text() == GREETING + "# theirs again"
    assert path.with_name("shared-mine.feature").read_text() == GREETING + "# mine"

    assert studio.close().code == 0
    type_at_end(page, " still")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download my unsaved shared-mine.feature").click()
    assert download.value.path().read_text() == GREETING + "# mine still"
