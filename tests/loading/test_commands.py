"""`hubspec check` and `hubspec phrases`, and the refusal as `behave` shows it."""

import json

import pytest

from harness import Project, Server, echo_bot
from hubspec.authoring import phrase_book
from hubspec.authoring.fixing import fix_file

OWN_STEPS = '''
    from behave import given, then

    @given('the shop has {count:d} "{item}" in stock')
    def stock(context, count, item):
        """Fills the warehouse."""

    @then("the invoice is paid")
    def paid(context):
        pass

    @then("Assistant replies")
    def replies(context):
        print("my own step ran")
'''
FAULTY = """\
Feature: Café
  @trails=2
  Scenario: Slips
    Gievn the shops have 3 "pears" in stock
    Wehn I sya "hi"
    Then the reply should include "hi"
    And the bot says "bye"
    And the invoice is paid.
    When the invoice is paid
"""


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    shop = Project(tmp_path_factory.mktemp("shop"))
    shop.write("steps/shop.py", OWN_STEPS)
    shop.feature("faulty", FAULTY)
    shop.feature("good/own", "Scenario: Own\n  Then the  invoice is paid.\n  And Assistant replies\n")
    return shop


def test_behave_refuses_in_plain_words_before_anything_runs(shop):
    ran = shop.behave()
    assert ran.code == 1
    assert "features/faulty.feature:6: There is no step like this" in ran.output
    assert 'Did you mean: Then the reply contains "hi"' in ran.output
    assert not any(python in ran.output for python in ("Traceback", "def ", "@then"))


def test_behave_lists_related_steps_where_none_says_the_same(tmp_path):
    project = Project(tmp_path)
    project.feature("polite", 'Scenario: s\n  When I say "hi"\n  Then the bot should apologise\n')
    ran = project.behave()
    assert (ran.code, "Did you mean" in ran.output) == (1, False)
    assert "Then the judge agrees that" in ran.output
    assert "needs a model under [judge] in the profile" in ran.output


def test_a_users_own_step_wins_and_counts_as_a_check(shop):
    with Server(echo_bot) as bot:
        shop.bot(bot.url)
        ran = shop.behave("features/good")
    assert ran.outcome("Own") == "passed", ran.output
    assert "my own step ran" in ran.scenario("Own")["attempts"][0]["output"]


def test_check_gives_findings_as_json(shop):
    ran = shop.hubspec("check", "--json", cwd="features/good")
    report = json.loads(ran.stdout)
    assert (ran.code, report["files"], report["scenarios"]) == (1, 2, 2)
    assert [(each["line"], each["replacement"]) for each in report["findings"]] == [
        (2, "  @trials=2"),
        (4, '    Given the shops have 3 "pears" in stock'),
        (4, '    Given the shop has 3 "pears" in stock'),
        (5, '    When I sya "hi"'),
        (5, '    When I say "hi"'),
        (6, '    Then the reply contains "hi"'),
        (7, '    And the reply contains "bye"'),
        (9, None),
    ]
    assert "only for use after Then" in report["findings"][-1]["message"]


def test_check_passes_a_good_folder(shop):
    ran = shop.hubspec("check", "features/good")
    assert (ran.code, ran.stdout) == (0, "Checked 1 scenario in 1 file: no problems.\n")


def test_fix_mends_what_is_certain_and_reports_the_rest(shop):
    secret = '    And the bot keeps "bye" secret'
    path = shop.write("drafts/faulty.feature", f"{FAULTY}    Then 🙂\n{secret}\n")
    ran = shop.hubspec("check", "--fix", path, env={"PYTHONIOENCODING": "cp1252"})
    assert ran.code == 1
    assert path.read_text(encoding="utf-8").split("\n")[4:7] == [
        '    When I say "hi"',
        '    Then the reply contains "hi"',
        '    And the reply contains "bye"',
    ]
    assert secret in path.read_text(encoding="utf-8")
    assert "drafts/faulty.feature:2: Fixed: @trials=2" in ran.stdout
    assert "Related steps, to choose from:\n      Then the reply does not contain" in ran.stdout


@pytest.mark.parametrize(("mark", "encoding"), [("", "cp1252"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-be")])
def test_fix_changes_no_other_byte(project, mark, encoding):
    text = mark + "Feature: Café \r\n\tScenario: “s”\n\t\tThne Assistant replies\r\n\r\n# end"
    path = project.root / "features/a.feature"
    path.write_bytes(text.encode(encoding))
    path.chmod(0o640)
    assert len(fix_file(project, path)) == 1
    assert path.read_bytes() == text.replace("Thne", "Then").encode(encoding)
    assert (path.stat().st_mode & 0o777, list(path.parent.iterdir())) == (0o640, [path])


def test_phrases_finds_the_users_own_steps(shop):
    (entry,) = json.loads(shop.hubspec("phrases", "warehouse", "--json").stdout)
    assert (entry["keyword"], entry["summary"]) == ("Given", "Fills the warehouse.")
    assert entry["defined_at"].startswith("steps/shop.py:")


def test_phrases_knows_synonyms_and_says_when_nothing_fits(shop, project):
    found = phrase_book.search(phrase_book.phrase_book(project), "includes")
    assert 'Then SUBJECT contains "text"' in phrase_book.as_text(found)
    missed = shop.hubspec("phrases", "zeppelin")
    assert (missed.code, missed.stdout) == (1, "")
    assert "zeppelin" in missed.stderr
