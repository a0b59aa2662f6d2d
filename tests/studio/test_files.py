"""Keeping features in order, and losing no text when somebody else touches them."""

import pytest
from playwright.sync_api import expect

from harness import wait_until

TEXT = 'Feature: Shared\n  Scenario: One\n    When I say "hi"\n    Then Assistant replies\n'


def press(page, name):
    page.get_by_role("button", name=name, exact=True).last.click()


def come_back(page):
    page.evaluate("dispatchEvent(new Event('focus'))")


def open_and_type(page, studio, name, typed):
    path = studio.project.feature(name, TEXT)
    come_back(page)
    page.get_by_title(f"{name}.feature", exact=True).click()
    expect(page.locator("#file-name")).to_have_text(f"{name}.feature")
    page.locator(".cm-content").press("Control+End")
    page.keyboard.insert_text(typed)
    return path


def save(page):
    page.keyboard.press("Control+s")
    expect(page.locator("#saved")).to_have_text("Saved")


def thrown_away(studio, name):
    return [each["text"] for each in studio.ask("wastebasket") if each["name"] == f"{name}.feature"]


def test_whichever_version_is_kept_the_other_is_at_hand(page, studio):
    path = open_and_type(page, studio, "clash", "# mine")
    path.write_text(TEXT + "# theirs")
    press(page, "Save")
    press(page, "Keep the one on disk")
    expect(page.locator(".cm-content")).to_contain_text("# theirs")
    page.locator(".cm-content").press("Control+z")
    page.keyboard.press("Control+Home")
    page.keyboard.insert_text("# top\n")
    save(page)
    assert path.read_text() == "# top\n" + TEXT + "# theirs"

    page.keyboard.insert_text("# more\n")
    path.write_text(TEXT + "# theirs again")
    come_back(page)
    press(page, "Compare")
    press(page, "Keep mine")
    expect(page.locator("#saved")).to_have_text("Saved")
    expect(page.locator("#file-news")).to_be_empty()
    assert path.read_text() == "# top\n# more\n" + TEXT + "# theirs"
    assert thrown_away(studio, "clash") == [TEXT + "# theirs again", TEXT + "# mine"]


def test_a_saved_text_that_is_overwritten_is_announced_and_kept(page, studio):
    path = open_and_type(page, studio, "older", "# mine")
    save(page)
    path.write_text("# theirs\n" + TEXT + "# mine")
    come_back(page)
    expect(page.locator("#file-news")).to_contain_text("changed outside this page")
    page.keyboard.insert_text("!")
    expect(page.locator(".cm-line").last).to_have_text("# mine!")  # the cursor has stayed
    for _ in range(3):
        page.keyboard.press("Control+z")
    page.keyboard.insert_text("# mine again")
    save(page)
    assert path.read_text() == (mine := "# theirs\n" + TEXT + "# mine again")

    path.write_text(TEXT)
    come_back(page)
    expect(page.locator(".cm-content")).not_to_contain_text("# mine")
    press(page, "Compare with mine")
    expect(page.locator(".versions mark")).to_have_text(["# theirs", "# mine again"])
    with page.expect_response("**/save"):
        press(page, "Keep mine")
    assert path.read_text() == mine
    assert thrown_away(studio, "older")[:2] == [TEXT, mine]


def test_a_late_answer_does_not_bring_back_an_older_list_of_files(page, studio):
    with page.expect_request("**/cast"):
        page.reload()  # so that no list that an earlier test asked for is still on its way
    held = []
    # With `times=1`, Playwright would stop intercepting, and the browser would send the held request itself.
    page.route(
        "**/overview", lambda route: route.continue_() if held else held.append((route, route.fetch()))
    )
    come_back(page)
    wait_until(lambda: page.title() and held)  # Playwright runs a route's handler only during a call
    studio.project.feature("newcomer", TEXT)
    with page.expect_request("**/cast"):  # which follows every list
        come_back(page)
    expect(newcomer := page.get_by_title("newcomer.feature", exact=True)).to_be_visible()
    [(route, older_list)] = held
    with page.expect_request("**/cast"):
        route.fulfill(response=older_list)
    expect(newcomer).to_be_visible()
    page.unroute("**/overview")


def test_a_file_that_has_gone_says_so_and_is_followed_not_doubled(page, studio):
    path = open_and_type(page, studio, "wandering", "# wandering")
    save(page)
    moved = path.rename(path.with_name("wandered.feature"))
    come_back(page)
    expect(page.locator("#file-news")).to_contain_text("wandering.feature has gone")
    expect(page.locator("#saved")).to_have_text("Not saved yet")
    moved.rename(path)
    come_back(page)
    expect(page.locator("#file-news")).to_be_empty()

    path.rename(moved)
    page.keyboard.insert_text(" on")
    press(page, "Run file")
    page.get_by_role("dialog").get_by_role("button", name="Go on in wandered.feature").click()
    expect(page.locator(".verdict h2")).to_have_text("1 passed")
    assert (path.exists(), moved.read_text()) == (False, TEXT + "# wandering on")

    moved.unlink()
    come_back(page)
    press(page, "Close it")
    expect(page.locator("#welcome")).to_be_visible()
    assert thrown_away(studio, "wandered") == [TEXT + "# wandering on"]


def test_features_are_made_found_renamed_moved_deleted_and_put_back(page, studio):
    features = studio.project.root / "features"
    for title in ("Café & Rückgabe: FAQ", "वापसी नीति"):
        press(page, "New feature")
        page.get_by_label("What is it about?").fill(title)
        press(page, "Create")
        expect(page.locator(".file[aria-current]")).to_have_text(title)
    expect(page.locator("#file-name")).to_have_text("वापसी-नीति.feature")
    for words, title in (("faq & cafe", "Café & Rückgabe: FAQ"), ("नीति", "वापसी नीति")):
        page.get_by_label("Find a feature").fill(words)
        expect(page.locator(".file")).to_have_text([title])
    page.get_by_label("Find a feature").fill("")

    for name in ("Shop", "Mistake"):
        press(page, "New folder")
        page.get_by_label("Name").fill(name)
        press(page, "Create")
    press(page, "Remove Mistake")
    expect(page.locator("#files h3")).to_have_text(["Shop"])
    press(page, "Rename or move")
    page.get_by_placeholder("Opening hours").fill("Returns")
    page.get_by_role("dialog").get_by_role("combobox").select_option("Shop")
    press(page, "Apply")
    expect(page.locator(".file[aria-current]")).to_have_text("Returns")
    path = features / "Shop/returns.feature"
    wait_until(lambda: path.read_text().startswith("Feature: Returns\n"))
    assert not (features / "वापसी-नीति.feature").exists()

    page.locator(".cm-content").press("Control+End")
    page.keyboard.insert_text("# unsaved")
    for way_back in (["Undo"], ["Wastebasket", "Put it back"]):
        press(page, "Delete")
        expect(page.locator("#notice")).to_contain_text("“Returns” is in the wastebasket")
        assert not path.exists()
        for button in way_back:
            press(page, button)
        expect(page.locator(".file[aria-current]")).to_have_text("Returns")
        expect(page.locator("#notice")).to_be_empty()
        assert path.read_text().endswith("# unsaved")


def test_a_notice_goes_with_its_cause(page, studio):
    notice = page.locator("#notice")
    studio.project.profile("faulty", 'extends = "bot"\n[timeouts]\nrepyl = "1s"')
    open_and_type(page, studio, "notices", "# \0")
    page.get_by_label("Profile").select_option("faulty")
    expect(notice).to_contain_text("repyl")
    studio.project.profile("faulty", 'extends = "bot"')
    come_back(page)
    expect(notice).to_be_empty()

    page.locator(".cm-content").press("Control+s")
    expect(notice).to_contain_text("null character")
    page.keyboard.press("Backspace")
    save(page)
    expect(notice).to_be_empty()

    page.route("**/api/*", lambda route: route.abort())
    # More than once, since the answer to an earlier request may still come, and takes the notice away.
    wait_until(lambda: come_back(page) or "no longer running" in notice.inner_text())
    page.unroute("**/api/*")
    come_back(page)
    expect(notice).to_be_empty()


def test_nothing_is_moved_or_put_back_over_another_file(studio):
    first, second = (studio.project.feature(f"{folder}/same", f"Feature: {folder}") for folder in "ab")
    assert studio.ask("move", name="b/same.feature", folder="a", title="") == "a/same-2.feature"
    item = studio.ask("delete", name="a/same.feature")
    first.write_text("Feature: newer")
    assert studio.ask("put_back", item=item) == "a/same-3.feature"
    assert not second.exists()
    texts = {path.stem: path.read_text() for path in first.parent.iterdir()}
    assert texts == {"same": "Feature: newer", "same-2": "Feature: b", "same-3": "Feature: a"}


@pytest.mark.parametrize(
    ("action", "values", "message"),
    [
        ("move", {"name": "kept/a.feature", "folder": "..", "title": ""}, "leaves it alone"),
        ("move", {"name": "kept/a.feature", "folder": "", "title": "?"}, "a letter or a digit"),
        ("delete", {"name": "../environment.py"}, "leaves it alone"),
        ("set_aside", {"name": "../../a.feature", "text": ""}, "leaves it alone"),
        ("put_back", {"item": "../environment.py"}, "no longer in the wastebasket"),
        ("add_folder", {"parent": "..", "name": "out"}, "leaves it alone"),
        ("add_folder", {"parent": "", "name": "../out"}, "cannot be called"),
        ("add_folder", {"parent": "", "name": "kept"}, "exists"),
        ("remove_folder", {"name": "kept"}, "not empty"),
        ("remove_folder", {"name": ""}, "no folder"),
    ],
)
def test_a_bad_request_changes_nothing(studio, action, values, message):
    studio.project.feature("kept/a", TEXT)
    files = set(studio.project.root.rglob("*"))
    assert message in studio.post(action, **values).json()["message"]
    assert set(studio.project.root.rglob("*")) == files
