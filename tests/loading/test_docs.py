"""Every example in the docs and in the steps' docstrings loads, and the phrase book is up to date."""

import json
import re
from textwrap import dedent

import hubspec_steps  # noqa: F401
from harness import CHECKOUT, Project
from hubspec.vocabulary import VOCABULARY

PAGES = [page for page in (CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))) if page.is_file()]
PHRASES = [*VOCABULARY.phrases, *VOCABULARY.subjects, *VOCABULARY.checks]


def blocks(page, language):
    text = page.read_text(encoding="utf-8")
    for block in re.finditer(rf"(?ms)^( *)```{language}\n(.*?)^\1```$", text):
        yield text.count("\n", 0, block.start()) + 1, dedent(block[2])


def as_feature(example):
    """An example may be a whole feature, some scenarios, or bare steps that need not check anything."""
    if re.search(r"(?m)^\s*(Feature:|# language:)", example):
        return example
    if re.search(r"(?m)^\s*Scenario( Outline)?:", example):
        return f"Feature: Example\n{example}"
    heading = "" if re.search(r"(?m)^\s*Background:", example) else "Background:\n"
    return f"Feature: Example\n{heading}{example}\nScenario: Example\nThen Assistant replies\n"


def test_every_example_loads(tmp_path):
    """A page's own steps come from its Python blocks, and its spreadsheet from its CSV block."""
    project = Project(tmp_path)
    project.write("fixtures/receipt.png", b"\x89PNG")
    for page in PAGES:
        for line, code in blocks(page, "python"):
            if re.search(r"(?m)^@(given|when|then|step|subject|check)\(", code):
                project.write(f"steps/{page.stem}_{line}.py", code)
        for line, example in blocks(page, "gherkin"):
            project.write(f"features/{page.stem}/line-{line}.feature", as_feature(example))
            sheets = re.findall(r"@examples=(\S+)", example)
            for sheet, (_, rows) in zip(sheets, blocks(page, "csv"), strict=False):
                project.write(f"features/{page.stem}/{sheet}", rows)
            logs = re.findall(r"@conversations=(\S+)", example)
            for log, (_, item) in zip(logs, blocks(page, "json"), strict=False):
                project.write(f"features/{page.stem}/{log}", item * 200)  # enough for its @rows_must_pass
    for number, phrase in enumerate(PHRASES):
        name = f"features/docstrings/{phrase.function.__name__}-{number}.feature"
        project.write(name, as_feature("\n".join(phrase.examples)))
    ran = project.hubspec("check", "--json")
    assert ran.stdout, ran.output
    report = json.loads(ran.stdout)
    assert report["findings"] == []
    assert report["files"] >= len(PHRASES)


def test_every_phrase_is_explained_and_has_an_example():
    assert [phrase.expression for phrase in PHRASES if not (phrase.summary and phrase.examples)] == []


def test_the_phrase_book_is_not_stale(tmp_path):
    page = CHECKOUT / "docs/phrases.md"
    fresh = Project(tmp_path).hubspec("phrases", "--markdown", cwd=CHECKOUT).stdout
    assert page.read_text(encoding="utf-8") == fresh, "Run: hubspec phrases --markdown > docs/phrases.md"
