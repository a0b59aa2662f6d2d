"""Whatever a text holds, the step that is written for it is read back with that text."""

from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

import hubspec_steps  # noqa: F401
from hubspec.convert.draft import Draft
from hubspec.convert.gherkin import Items
from hubspec.errors import BadInput
from hubspec.gherkin.parsing import parse
from hubspec.gherkin.syntax import FeatureFile
from hubspec.profiles import Project
from hubspec.vocabulary import VOCABULARY, StepText

PIECES = [*"\"'“”‘’«»\\|#@<>{}:. \né", '"""', "```", "word", " within 3 seconds", "Given ", "Scenario: x"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=12).map("".join).map(lambda text: f"a{text}".rstrip())


def read_back(draft):
    file = FeatureFile(Path("x.feature"), "x.feature", draft.text().split("\n"))
    parse(file, lambda text: None)
    assert not file.findings
    (scenario,) = file.feature.children
    for step in scenario.steps:
        table = [row.cells for row in step.table] or None
        yield VOCABULARY.bind(StepText(step.text, step.doc_string, table)).arguments


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(TEXTS, st.lists(TEXTS.filter(lambda text: "\n" not in text), min_size=1, max_size=8), TEXTS)
def test_any_text_is_read_back_the_same(message, items, description):
    draft = Draft(Path("x.json"), Project(Path()))
    draft.description = description[1:]
    draft.note(description)
    try:
        draft.when("I say {} to Backend", message)
    except BadInput:
        assert all(fence in message for fence in ('"""', "```"))
        return
    draft.then("the reply contains none of {}", Items(items))
    said, (_, check) = read_back(draft)
    assert said == ["\n".join(line.rstrip() for line in message.split("\n")), "Backend"]
    assert check.arguments == [tuple(items)]
