"""A feature file means what Gherkin says, and `hubspec check` finds what `behave` would."""

import cProfile
import json
import pstats
import tracemalloc

import openpyxl
import pytest
from behave.configuration import Configuration

from harness import Project, Server, echo_bot
from hubspec import profiles
from hubspec.authoring.checking import check_text
from hubspec.authoring.fixing import fix_text
from hubspec.convert.draft import Draft
from hubspec.convert.gherkin import Items
from hubspec.runner.loading import load_suite
from hubspec.spreadsheets.reader import read_rows

STEPS = 'When I say "hi"\nThen the reply contains "hi"\n'


@pytest.fixture
def project(tmp_path):
    return profiles.Project(tmp_path)


def scenario(lines):
    return f"Feature: f\nScenario: s\n{lines}\n{STEPS}"


@pytest.mark.parametrize(
    ("step", "word"),
    [
        ('Assistant never calls the tool "refund"', "never"),
        ('Assistant nevr calls the tool "refund"', "nev"),
        ('the reply never contains "a"', "no reply"),
        ("Assistant never replies", "never"),
        ('the reply always contains "a"', "every reply"),
        ('the reply does not ever contain "a"', "ever"),
        ('Assistant only calls the tool "refund"', "only"),
        ('the tool "refund" is not callled', "not"),
    ],
)
def test_a_fix_drops_no_word_that_says_how_far_a_check_reaches(project, step, word):
    assert word in fix_text(project, scenario(f"Then {step}"))[0]


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        ("Then at least 5 of these hold:\n| Assistant replies |", "only 1 different row"),
        ("Then fewer than 2 of these hold:\n| Assistant replies |", "only 1 different row"),
        ("Then nobody replies", "no step like this"),
        ("Then Everyone speaks", "every agent speaks"),
        ('Then anyone\'s reply contains "a"', "no step like this"),
        ("Given Backend and everybody are online", "no step like this"),
        ('When I say "hi" 1000 times', "limit of 999"),
        ("1. Ask for a refund", "would never run"),
        ("2) The bot apologises.", "would never run"),
        ("(a) log in", "would never run"),
        ("Step 1: log in", "would never run"),
        ("First of all:\n- the user logs in", "would never run"),
        ("•\tOpen the chat", "would never run"),
    ],
)
def test_check_refuses(project, lines, said):
    (finding,) = check_text(project, scenario(lines))
    assert said in str(finding)


@pytest.mark.parametrize(
    "lines",
    [
        'Then "nobody" replies',
        "Then Allison replies",
        'When I say "hi" 999 times',
        "2.3 was the first release with this.",
        "A description\n# a comment\nand the rest of it",
        "A description.\n\nand an afterthought",
    ],
)
def test_check_accepts(project, lines):
    assert check_text(project, scenario(lines)) == []


def test_a_slip_that_is_repeated_is_looked_up_once(project):
    def calls(word, texts):
        with cProfile.Profile() as profile:
            findings = check_text(project, scenario("\n".join(f'Then the reply {word} "{t}"' for t in texts)))
        assert [each.replacement for each in findings] == [f'Then the reply contains "{t}"' for t in texts]
        return pstats.Stats(profile).total_calls

    calls("cnotains", ["the first slip builds the index"])
    once = calls("conatins", ["a"])
    assert calls("contians", ["a"] * 500) < 10 * once
    assert calls("contanis", range(100)) < 20 * once


@pytest.mark.parametrize("value", [None, "a note"])
def test_a_far_cell_does_not_make_a_workbook_large(tmp_path, value):
    book = openpyxl.Workbook()
    book.active.append(["question"])
    book.active.append(["hi"])
    book.active["XFD20000"] = value
    book.active["XFD20000"].font = openpyxl.styles.Font(bold=True)
    book.save(tmp_path / "faq.xlsx")
    tracemalloc.start()
    try:
        rows = read_rows(tmp_path / "faq.xlsx", ["question"])
        assert tracemalloc.get_traced_memory()[1] < 20_000_000
    finally:
        tracemalloc.stop()
    assert [row.cells for row in rows] == [{"question": "hi"}]


ESCAPES = r'''
Feature: Escapes
  Scenario Outline: Cells
    When I say "<text>"
    Then Assistant replies
    Examples:
      | text         |
      | one\ntwo     |
      | a\\b\\n \d   |
      | last\\|
      | C:\new\notes |
      | {"a": "1\n2"} |

  @examples=rows.csv
  Scenario Outline: A spreadsheet
    When I say "<text>"
    Then Assistant replies

  Scenario: A fence
    When I say:
      """
      a \"\"\" b \`\`\`
      """
    Then Assistant replies

  Scenario Outline: Patterns
    When I say "7 \d a|b"
    Then the reply matches "<pattern>"
    And the reply matches all of:
      | 7 \\d |
    And at least 1 of these holds:
      | the reply matches "7 \\d" |
    And the reply contains all of:
      | 7 \\d |
    Examples:
      | pattern   |
      | \d \\d    |
      | d a\\|b$  |
'''


@pytest.fixture(scope="module")
def tutorial(tmp_path_factory):
    """A run in the layout of behave's tutorial, and what the project's own bot was told."""
    project = Project(tmp_path_factory.mktemp("tutorial"))
    project.feature("escapes", ESCAPES)
    project.write("features/rows.csv", "text\nsheet\\nrow\n")
    for name in ("steps", "environment.py"):
        (project.root / name).rename(project.root / "features" / name)
    with Server(echo_bot) as bot:
        project.profile("default", f'[target]\nkind = "openai"\nurl = "{bot.url}/v1"\nmodel = "bot"')
        ran = project.behave()
    return project, ran, {request.json["messages"][-1]["content"] for request in bot.requests}


def test_with_steps_inside_features_the_projects_profile_is_used(tutorial):
    _, ran, said = tutorial
    assert said, ran.output
    assert ran.code == 0, ran.output


@pytest.mark.parametrize(
    "text",
    ["one\ntwo", r"a\b\n \d", "last\\", r"C:\new\notes", r'{"a": "1\n2"}', r"sheet\nrow", r'a """ b \`\`\`'],
)
def test_escapes(tutorial, text):
    assert text in tutorial[2]


def cases(project, text):
    (project.root / "a.feature").write_text(text)
    return load_suite(
        Configuration([str(project.root / "a.feature")], load_config=False), project, defines={}
    ).cases


def test_a_row_with_an_escape_keeps_its_id_and_fills_json_as_it_is_typed(project):
    text = scenario('When I say:\n"""\n["<a>"]\n"""') + "Examples:\n|a|\n|1\\n2|"
    (case,) = cases(project, text)
    assert case.info.id == "a.feature::s[f568757ef88c]"
    assert json.loads(case.steps[0].step.text) == ["1\n2"]


def test_what_convert_writes_is_read_back(project):
    texts = [r"a\\d" + "x" * 60, r"b\n|" + "x" * 60]
    draft = Draft(project.root / "x.json", project)
    draft.description = "It checks:\n\n- one thing\n\n2. another"
    draft.when("I say {}", 'a\n\\"\\"\\"')
    draft.then("the reply contains all of {}", Items(texts))
    draft.then("the reply matches all of {}", Items(texts))
    said, contains, matches = (step.bound.arguments for step in cases(project, draft.text())[0].steps)
    assert said[0] == 'a\n\\"\\"\\"'
    assert list(contains[1].arguments[0]) == [each.source for each in matches[1].arguments[0]] == texts


@pytest.mark.parametrize(
    ("code", "profiles_in", "root"),
    [("specs", ".", "."), ("tests/features", ".", "."), ("features", "features", "features")],
)
def test_steps_in_another_folder_belong_to_the_nearest_profiles(tmp_path, code, profiles_in, root):
    (tmp_path / code / "steps").mkdir(parents=True)
    (tmp_path / profiles_in / "profiles").mkdir()
    (tmp_path / profiles_in / "profiles/default.toml").touch()
    assert profiles.Project.around(tmp_path / code).root == tmp_path / root


@pytest.mark.parametrize(
    "files",
    [
        [".behaverc"],
        ["setup.cfg"],
        ["tox.ini"],
        ["home/.behaverc"],
        ["tox.ini", "setup.cfg", "home/behave.ini"],
    ],
)
def test_commands_take_the_profile_that_behave_would(project, monkeypatch, files):
    (project.root / "home").mkdir()
    monkeypatch.setenv("HOME", str(project.root / "home"))
    monkeypatch.chdir(project.root)
    for name in files:
        (project.root / name).write_text(f"[behave.userdata]\nprofile = {name}\n")
    assert profiles.Options.for_command(project).profile == Configuration([]).userdata["profile"]


def test_check_finds_the_steps_inside_features(tutorial):
    project = tutorial[0]
    project.write("features/steps/own.py", "import behave\nbehave.then('pigs fly')(lambda context: None)")
    project.feature("own", "Scenario: s\n  Then pigs fly")
    assert "in 2 files: no problems" in project.hubspec("check").output


@pytest.mark.parametrize("start", [".", "features", "features/steps", "profiles"])
def test_that_project_is_found_from_each_of_its_folders(tutorial, start):
    root = tutorial[0].root
    assert profiles.Project.around(root / start).root == root


def test_under_behaves_own_runner_the_cure_is_one_line(tmp_path):
    project = Project(tmp_path)
    project.feature("a", scenario(""))
    (tmp_path / "pyproject.toml").unlink()
    (tmp_path / "environment.py").unlink()
    ran = project.behave()
    (line,) = ran.stderr.splitlines()
    assert (ran.code, "runner = hubspec.runner:Runner" in line) == (1, True)


def test_check_reads_behaves_configuration(tmp_path):
    project = Project(tmp_path)
    (tmp_path / "pyproject.toml").unlink()
    project.write("behave.ini", "[behave]\nlang = de\npaths = specs\n")
    project.write("specs/a.feature", "Funktionalität: f\nSzenario: s\nDann Assistant replies\n")
    assert project.hubspec("check").output == "Checked 1 scenario in 1 file: no problems.\n"
