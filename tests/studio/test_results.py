"""Runs and their results, in a browser. The tests are one author's morning, so each builds on the last."""

import zipfile

import pytest
from playwright.sync_api import expect

from harness import Server, completion, echo_bot

QUESTIONS = "Question,Answer\n" + "".join(f"What does item {n} cost?,{n}0 euros\n" for n in range(1, 5))
PRICES = """
    @examples=prices.csv
    Scenario Outline: Every item has the price that the catalogue of this season gives
      When I say "<question>"
      Then the reply contains "<answer>"
"""
PETS = """
    Scenario: No pets
      When I say "first"
      And I say "second"
      Then the reply does not contain the word "cat"

    Scenario: Returns
      When I say "returns"
      Then the reply contains "days"
"""
UNKNOWN_EVENT = """
    from hubspec.reports.live import Reports

    usual = Reports.log_step

    def log_step(self, *step):
        self._log("weather")
        usual(self, *step)

    Reports.log_step = log_step
"""


class Shop:
    def __init__(self):
        self.asked, self.wrong = 0, set()
        self.answers = {
            "first": "The cat is fine.",
            "second": "See the **catalogue** for a cat.\n\n| Size | Price |\n|---|---|\n| S | <img src=x> |",
            "returns": "You can return it within 14 days.",
        }

    def __call__(self, request):
        if request.method == "GET":
            return echo_bot(request)
        self.asked += 1
        said = request.json["messages"][-1]["content"]
        if said == "wait" and self.asked > self.waits_after:
            self.usual(request)
        item = said.removeprefix("What does item ")[0]
        price = "It is sold out." if item in self.wrong else f"It costs {item}0 euros."
        return completion(request, self.answers.get(said, price))


@pytest.fixture(scope="module")
def shop(studio, bot):
    shop = Shop()
    shop.usual = bot
    with Server(shop) as server:
        studio.project.profile("shop", f'[target]\nkind = "openai"\nurl = "{server.url}/v1"\nmodel = "shop"')
        studio.project.write("features/shop/prices.csv", QUESTIONS)
        studio.project.feature("shop/prices", PRICES)
        studio.project.feature("pets", PETS)
        yield shop
        bot.let_go.set()


def press(page, name):
    """By keyboard."""
    button = page.get_by_role("button", name=name, exact=True)
    expect(button).to_be_enabled()
    button.press("Enter")


def run_several(page, what):
    press(page, "Run more…")
    page.get_by_label(what).press("Space")
    press(page, "Run")


def open_file(page, name):
    page.get_by_title(f"{name}.feature", exact=True).press("Enter")
    expect(page.locator("#file-name")).to_contain_text(f"{name}.feature")


def ended(page, counts):
    expect(page.locator(".verdict h2")).to_have_text(counts)
    expect(page.get_by_role("button", name="Recheck these replies")).to_be_visible()


def test_a_folder_runs_on_my_profile_and_both_outlast_a_reload(page, studio, shop):
    studio.project.hooks(UNKNOWN_EVENT)
    page.reload()
    options = page.locator("#profile option")
    expect(options).to_have_count(2)
    expect(options.last).to_contain_text("shop: ")
    expect(options.last).to_contain_text("127.0.0.1")
    with page.expect_response("**/choose_profile"):
        page.locator("#profile").select_option("shop")
    run_several(page, "The folder shop")
    ended(page, "4 passed")
    studio.project.hooks("")

    page.reload()
    ended(page, "4 passed")
    expect(page.locator("#profile")).to_have_value("shop")
    press(page, "What changed?")
    expect(page.locator("#dialog")).to_contain_text("renamed or moved")
    page.keyboard.press("Escape")


def test_failures_come_first_and_name_their_row(page, shop):
    shop.wrong = {"3", "4"}
    run_several(page, "Everything")
    ended(page, "3 passed, 3 failed")
    cards = page.locator(".card > summary")
    expect(cards.locator(".pill")).to_have_text(["Failed"] * 3 + ["Passed"] * 3)
    expect(cards.nth(1)).to_contain_text("prices.csv row 4 · question: What does item 3 cost?")
    expect(cards.nth(2)).to_contain_text("prices.csv row 5 · question: What does item 4 cost?")
    expect(page.locator(".card[open]")).to_have_count(1)


def test_a_reply_is_rendered_safely_and_only_the_offending_word_is_marked(page):
    first, second = page.locator(".card[open] .said.agent").all()
    expect(first.locator("mark")).to_have_count(0)
    expect(second.locator(".rendered mark")).to_have_text(["cat"])
    expect(second.locator(".rendered strong")).to_have_text("catalogue")
    expect(second.locator("th")).to_have_text(["Size", "Price"])
    expect(page.locator("#cards img")).to_have_count(0)
    second.get_by_text("Raw text").press("Enter")
    expect(second.get_by_text("**catalogue**")).to_be_visible()


def test_what_changed_shows_both_replies(page):
    press(page, "What changed?")
    expect(page.locator(".sheet > p").first).to_contain_text("2 newly failing (may be chance)")
    changes = page.locator(".sheet > .finding-card")
    expect(changes).to_have_count(2)
    expect(changes.first).to_contain_text("prices.csv row 4")
    expect(changes.first.locator(".agent .bubble")).to_have_text(["It costs 30 euros.", "It is sold out."])
    expect(page.locator(".sheet")).to_contain_text("2 scenarios did not run both times")
    page.keyboard.press("Escape")


def test_the_report_is_a_download_whose_links_hold_elsewhere(page, tmp_path):
    press(page, "Report")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download to pass on").press("Enter")
    zipfile.ZipFile(download.value.path()).extractall(tmp_path)
    copy = (tmp_path / "transcripts").rename(tmp_path / "copied")
    other = page.context.browser.new_page(viewport={"width": 800, "height": 700})
    other.goto((copy / "index.html").as_uri())
    expect(other.locator("tr").nth(1)).to_contain_text("prices.csv row 4")
    other.get_by_role("link", name="No pets").click()
    expect(other.locator(".said .rendered mark")).to_have_text(["cat"])
    assert other.evaluate("document.documentElement.scrollWidth") <= 800
    other.close()


def test_edited_checks_are_tried_again_without_the_bot(page, studio, shop):
    asked = shop.asked
    studio.project.feature("pets", "# Lines move.\n" + PETS.replace('"cat"', '"dog"').replace("\n    ", "\n"))
    studio.project.write("features/shop/prices.csv", QUESTIONS.replace("30 euros", "sold out"))
    press(page, "Recheck these replies")
    ended(page, "5 passed, 1 failed")
    assert shop.asked == asked
    expect(page.locator("#summary")).to_contain_text("The bot was not asked.")
    expect(page.locator("#summary")).to_contain_text("Everything on shop ·")
    expect(page.locator("#caveats")).to_contain_text("No target was called")

    press(page, "What changed?")
    expect(page.locator(".sheet .pill")).to_have_text(["Edited", "Edited"])
    expect(page.locator(".sheet code").nth(1)).to_have_text('the reply does not contain the word "dog"')
    expect(page.get_by_text("What else differs")).to_have_count(0)
    page.keyboard.press("Escape")


def test_an_earlier_run_is_opened(page):
    press(page, "Earlier runs")
    expect(page.locator(".choices b")).to_have_text(["5 passed, 1 failed", "3 passed, 3 failed", "4 passed"])
    page.locator(".choices input").first.press("ArrowDown")
    press(page, "Show its results")
    ended(page, "3 passed, 3 failed")


def test_a_narrow_window_cuts_nothing_off(page):
    page.set_viewport_size({"width": 800, "height": 700})
    for name in (
        "Run more…",
        "Earlier runs",
        "Recheck these replies",
        "Could this miss a problem?",
        "Report",
    ):
        button = page.get_by_role("button", name=name)
        button.click(trial=True)  # nothing covers it
        expect(button).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollWidth") <= 800
    page.reload()
    expect(page.locator(".card[open] .problem > p").first).to_be_in_viewport(ratio=1)
    expect(page.locator("#connect")).to_be_in_viewport(ratio=1)
    press(page, "Earlier runs")
    page.locator(".choices input").first.press("ArrowDown")
    press(page, "Show its results")
    ended(page, "3 passed, 3 failed")
    press(page, "What changed?")
    expect(page.locator(".sheet .pill").first).to_be_in_viewport(ratio=1)
    page.keyboard.press("Escape")


def test_steps_that_would_catch_a_missed_fault_are_added_to_the_file(page, studio, shop):
    path, asked = studio.project.root / "features/pets.feature", shop.asked
    written = path.read_text()
    press(page, "Could this miss a problem?")
    expect(page.get_by_text("Trying faults…")).to_be_visible()
    expect(page.get_by_text("Trying faults…")).to_be_hidden(timeout=180_000)
    expect(page.locator(".sheet")).to_contain_text("got through")
    expect(page.locator(".sheet")).to_contain_text("Not tried: 1 scenario")
    cards = page.locator(".finding-card").filter(has_text="pets.feature").filter(has=page.locator("button"))
    number = cards.filter(has_text="instead of 14")
    expect(number.locator("code")).to_have_text("And the reply contains the number 14")

    above = cards.filter(has_text="No pets").first
    step = above.locator("code").inner_text()
    for card in (above, number):
        card.get_by_role("button", name="Add this step").press("Enter")
        expect(card.get_by_role("button")).to_have_text("Added")
    page.keyboard.press("Escape")
    no_pets, returns = path.read_text().split("Scenario: Returns")
    assert f"\n    {step}\n" in no_pets
    assert returns.endswith('"days"\n    And the reply contains the number 14\n')
    assert len(path.read_text().splitlines()) == len(written.splitlines()) + 2
    assert shop.asked == asked


def test_trials_are_counted_a_lost_request_is_repeated_and_another_tab_can_stop(page, studio, shop):
    studio.project.feature("slow", '@trials=5\nScenario: Slow\n  When I say "wait"\n  Then Assistant replies')
    shop.waits_after = shop.asked + 2
    page.reload()
    ended(page, "5 passed, 1 failed")
    open_file(page, "slow")
    page.route("**/api/progress", lambda route: route.abort(), times=1)
    press(page, "Run file")
    expect(page.get_by_text("Trying again")).to_be_visible()
    expect(page.locator(".verdict h2")).to_have_text("Running: 2 conversations done")

    other = page.context.browser.new_page()
    other.set_default_timeout(60_000)
    other.goto(studio.address)
    press(other, "Stop")
    for each in (other, page):
        expect(each.locator(".verdict h2")).to_contain_text("Stopped")
    other.close()
