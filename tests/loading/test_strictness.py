"""What stock behave would pass without testing it is refused; honest prose is not."""

import pytest

from hubspec.authoring.checking import check_text
from hubspec.errors import BadInput

STEPS = 'When I say "hi"\nThen the reply contains "hi"\n'
SCENARIO = f"Scenario: s\n{STEPS}"
OUTLINE = 'Scenario Outline: s\nWhen I say "<question>"\nThen the reply contains "hi"\n'
ROWS = "Examples:\n| question |\n| a |\n"


def as_first_step(line):
    return f"Scenario: s\n{line}\n{STEPS}"


# The text under "Feature: f", the line at fault, a part of what is said, and the line as it was meant.
REFUSED = [
    (as_first_step('Gievn I say "a"'), 3, '"Gievn" is not a keyword', 'Given I say "a"'),
    ('Scenario: s\nThne the reply contains "a"', 3, "never run", 'Then the reply contains "a"'),
    (as_first_step('Them the reply contains "a"'), 3, "never run", 'Then the reply contains "a"'),
    (as_first_step('Given: I say "a"'), 3, "Only a space", 'Given I say "a"'),
    (as_first_step('When, I say "a"'), 3, "Only a space", 'When I say "a"'),
    (as_first_step('GivenI say "a"'), 3, "", 'Given I say "a"'),
    (as_first_step('I say "a"'), 3, "does not begin with a keyword", 'When I say "a"'),
    (as_first_step('Suppose I say "a"'), 3, "does not begin with a keyword", 'When I say "a"'),
    (as_first_step('I say:\n"""\nhi\n"""'), 3, "does not begin with a keyword", "When I say:"),
    (
        as_first_step("Some prose\ngievn I am chatting with Bob"),
        4,
        "never run",
        "Given I am chatting with Bob",
    ),
    (f"Scenario: s\nSome prose\ngiven pigs fly\n{STEPS.lower()}", 4, "no step like this", None),
    (OUTLINE + ROWS.replace("Examples", "Example"), 5, "with an s", "Examples:"),
    (as_first_step('1. When I say "a"'), 3, 'not with "1."', 'When I say "a"'),
    (f'Scenario: s\nSome prose\nGven I say "a"\n{STEPS}', 4, "never run", 'Given I say "a"'),
    (f'Background:\nGven I say "a"\n{SCENARIO}', 3, "never run", 'Given I say "a"'),
    (f'{SCENARIO}Adn I say "a"', 5, "never run", 'And I say "a"'),
    (f"{SCENARIO}and so on", 5, "no step like this", None),
    (f"{SCENARIO}See the wiki", 5, "neither a step nor a heading", None),
    (f"Scenario s\n{STEPS}", 2, "A colon must follow", "Scenario: s"),
    (f"Scenaro: s\n{STEPS}", 2, "not a heading", "Scenario: s"),
    (f"{SCENARIO}Scenario - t\n{STEPS}", 5, "A colon must follow", "Scenario: t"),
    (f'Backgroud:\nGiven I say "a"\n{SCENARIO}', 2, "not a heading", "Background:"),
    (f"Test: s\n{STEPS}{SCENARIO}", 3, "in no scenario", None),
    (f'{SCENARIO}Background:\nGiven I say "a"', 5, "too late", None),
    (f"{SCENARIO}Feature: g\n{SCENARIO}", 5, "only one feature", None),
    ("Just prose.", 1, "has no scenario", None),
    (f"{SCENARIO}Rule: r", 5, "has no scenario", None),
    (f"Scenario: empty\n{SCENARIO}", 2, "has no steps", None),
    ('Scenario: s\nWhen I say "hi"\nThen I say "bye"', 2, "checks nothing", None),
    (f'Background:\n{STEPS}Scenario: s\nWhen I say "hi"', 5, "checks nothing", None),
    (f'{SCENARIO}And the reply contains ""', 5, "empty", None),
    (f"{SCENARIO}| a | b |", 4, "table", None),
    (f'{SCENARIO}And I say:\n"""\nhello', 6, "never closed", None),
    (f'{SCENARIO}And I say:\n"""Hello there"""', 6, "would be lost", None),
    (OUTLINE, 2, "has no rows", None),
    (f"{OUTLINE}Examples:", 5, "no table", None),
    (f"{OUTLINE}Examples:\n| question |", 6, "only a header", None),
    (f"{OUTLINE}Examples:\n| questoin |\n| a |", 3, "<question> is not a column", 'When I say "<questoin>"'),
    (f'{OUTLINE}And I say:\n"""\n<other>\n"""\n{ROWS}', 5, "<other> is not a column", None),
    (f"{OUTLINE}Examples:\n| question |\n| abc", 7, "does not end with |", "| abc |"),
    (f"{OUTLINE}{ROWS}| a | b |", 8, "2 cells, but the table has 1 column", None),
    (f"{OUTLINE}Examples:\n| question | Question |\n| a | b |", 6, "Two columns", None),
    (f"{OUTLINE}{ROWS}| |", 3, "(with features/unsaved.feature:8)", None),
    (OUTLINE.replace(" Outline", ""), 3, "<question> has no value", None),
    (f"@trails=10\n{SCENARIO}", 2, "no effect", "@trials=10"),
    (f"@smoke @trials:10\n{SCENARIO}", 2, "no effect", "@smoke @trials=10"),
    (f"@trials10\n{SCENARIO}", 2, "no effect", "@trials=10"),
    (f"@trials = 10\n{SCENARIO}", 2, "space", "@trials=10"),
    (f"@Known-Failure\n{SCENARIO}", 2, "no effect", "@known_failure"),
    (f"@pass_rate=80%\n{SCENARIO}", 2, "no effect", "@pass_rate=80"),
    (f"@pass_rate=0.8\n{SCENARIO}", 2, "percentage", None),
    (f"@trials\n{SCENARIO}", 2, "a whole number", None),
    (f"@trials=ten\n{SCENARIO}", 2, "a whole number", None),
    (f"@known_failure=no\n{SCENARIO}", 2, "no value", None),
    (f"@trials=2 @trials=3\n{SCENARIO}", 2, "twice", None),
    (f"@must_pass=8\n{SCENARIO}", 2, "needs @trials", None),
    (f"@rows_must_pass=1\n{SCENARIO}", 2, "no meaning here", None),
    (f"@rows_must_pass=2\n{OUTLINE}{ROWS}", 2, "out of range", None),
    (f"@examples=absent.csv\n{OUTLINE}", 2, "no file absent.csv", None),
    (f"{SCENARIO}@trials=3", 5, "applies to nothing", None),
    (f"@my tag\n{SCENARIO}", 2, '"tag" is not a tag', None),
]


@pytest.mark.parametrize(("body", "line", "said", "meant"), REFUSED)
def test_one_fault_gives_one_finding(project, body, line, said, meant):
    (finding,) = check_text(project, f"Feature: f\n{body}\n")
    assert (finding.line, finding.replacement) == (line, meant)
    assert said in str(finding)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "holds no feature"),
        ("# only a comment\n", "holds no feature"),
        (SCENARIO, "begins with the name of its feature"),
        (f"Featrue: f\n{SCENARIO}", "Did you mean: Feature: f"),
        (f"# language: german\nFeature: f\n{SCENARIO}", "not the code of a language"),
        ("Funktionalität: f\n", '"# language: de"'),
    ],
)
def test_a_file_must_begin_as_a_feature(project, text, said):
    (finding,) = check_text(project, text)
    assert said in str(finding)


@pytest.mark.parametrize("line", ['Wehn I sya "a"', 'I sya "a"'])
def test_a_step_with_two_slips_is_still_noticed(project, line):
    findings = check_text(project, "Feature: f\n" + as_first_step(line))
    assert [finding.replacement for finding in findings] == ['When I sya "a"', 'When I say "a"']


PROSE = [
    "The reply should be short.",
    "The bot replies.",
    "They asked for this in March.",
    "Them's the rules.",
    "An agent must answer.",
    "Any greeting will do.",
    "Bot replies must be polite, and short.",
    "Gives the user a way out.",
    "Sometimes Assistant replies.",
    "But, as it turned out, nobody noticed.",
    "Background reading is in the wiki.",
    "Rules: keep it short.",
    "Scenarios like this one failed in 2.3.",
    "@Backend is mentioned by name.",
    "Seen on 2.3, where it explains itself again\nwhen the user has already said thanks.",
    "It should be friendly; for\nexample: a greeting by name.\nNothing more.",
    "Nothing happens until\nthe bot replies.",
    "| a table | in prose |",
]


@pytest.mark.parametrize("prose", PROSE)
def test_prose_is_description(load, prose):
    (case,) = load(f"Feature: f\n{prose}\n\nScenario: s\n{prose}\n{STEPS}").cases
    assert case.info.description == prose
    assert case.scenario.feature.description == prose.split("\n")
    assert len(case.steps) == 2


def test_a_feature_may_be_described_with_step_keywords(load):
    story = "When a user says thanks, the bot should stop.\nAnd it should be brief.\n* a bullet"
    assert load(f"Feature: f\n{story}\n{SCENARIO}").features[0].description == story.split("\n")


def test_users_own_tags_stay_free(load):
    own = ("trial", "example", "example1", "owner=ann", "known", "allure.label.story:X", "JIRA-12", "rate=5")
    assert load(f"Feature: f\n@{' @'.join(own)}\n{SCENARIO}").cases[0].info.tags == own


def test_markup_in_an_outline_is_not_a_column(load):
    text = "<b>x</b> <think> 1 < 2 > 0 (?P<n>a)"
    (case,) = load(f'Feature: f\n{OUTLINE}And the reply does not contain "{text}"\n{ROWS}').cases
    assert text in case.steps[-1].text


def test_every_problem_is_listed_at_once(load, project):
    (project.root / "features/b.feature").write_bytes(b"\x89PNG\x00\x00\x81\x00\x01")
    (project.root / "features/c.feature.txt").write_text(f"Feature: c\n{SCENARIO}")
    with pytest.raises(BadInput) as refusal:
        load('Feature: f\n@trails=2\nScenario: s\nGven I say "a"\nThen pigs fly\n', "-D", "profle=x")
    places = [line.split(": ")[0] for line in refusal.value.details if not line.startswith(" ")]
    assert places == [
        "-D profle would have no effect.",
        "features/c.feature.txt",
        "features/a.feature:2",
        "features/a.feature:4",
        "features/a.feature:5",
        "features/b.feature",
    ]
