"""From feature files to the cases of a run, or to the findings of a check that runs nothing.

Each file is parsed, then `selecting` picks its scenarios and `binding` gives their steps a meaning.
"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hubspec.errors import BadInput
from hubspec.gherkin.locating import Locations
from hubspec.gherkin.outlines import DraftCase, draft_cases
from hubspec.gherkin.parsing import parse
from hubspec.gherkin.syntax import FeatureFile, Finding, refusal
from hubspec.profiles import Project
from hubspec.runner.behave.model import ModelBuilder
from hubspec.runner.behave.project_code import configuration_of, load_steps
from hubspec.runner.cases import Suite
from hubspec.runner.loading import selecting
from hubspec.runner.loading.binding import Binder, type_of
from hubspec.text.decoding import plain_lines, read_text


@dataclass(frozen=True)
class Inspection:
    files: list[Path]
    scenarios: int
    findings: list[Finding]


def load_suite(config: Any, project: Project, *, defines: Mapping[str, str]) -> Suite:
    """What behave's `config` selects. Call it after the step modules are loaded.

    Only selected scenarios need steps that exist, so that work in progress does not hold up the rest.
    """
    locations = Locations(config.paths or [str(project.root / "features")], project)
    findings = [*selecting.misspelt_defines(defines), *locations.findings]
    suite = Suite([], [])
    every_draft: list[DraftCase] = []
    for path, lines in locations.lines.items():
        if config.exclude(os.path.relpath(path)):
            continue
        file, drafts = _read(path, project, config.lang or "en")
        every_draft += drafts
        selected = [d for d in selecting.at_lines(file, drafts, lines) if selecting.passes_filters(config, d)]
        selecting.dissolve_partial_groups(drafts, selected)
        _add_feature(suite, file, selected, project)
        findings += file.findings
    findings += selecting.idle_filters(config, every_draft, lambda: _tags_in_project(project))
    if findings or not suite.cases:
        raise refusal(findings or [selecting.nothing_selected(config)])
    return suite


def inspect_files(paths: Sequence[str], project: Project) -> Inspection:
    load_steps(project)
    config = configuration_of(project)
    locations = Locations(paths or config.paths, project)
    findings, scenarios = list(locations.findings), 0
    for path, lines in locations.lines.items():
        file, drafts = _read(path, project, config.lang or "en")
        selected = selecting.at_lines(file, drafts, lines)
        findings += _bind_all(file, selected, project)
        scenarios += len(selected)
    return Inspection(list(locations.lines), scenarios, findings)


def inspect_text(text: str, path: Path, project: Project) -> list[Finding]:
    """The findings that `text` would have if it were saved at `path`."""
    load_steps(project)
    language = configuration_of(project).lang or "en"
    file = FeatureFile(path, project.show(path), plain_lines(text).split("\n"), language)
    parse(file, type_of)
    return _bind_all(file, draft_cases(file, project), project)


def _read(path: Path, project: Project, language: str = "en") -> tuple[FeatureFile, list[DraftCase]]:
    file = FeatureFile(path, project.show(path), [""], language)
    try:
        file.lines = read_text(path).split("\n")
    except BadInput as error:
        file.report(0, error.message.replace(str(path), path.name), error.cure)
    else:
        parse(file, type_of)
    return file, draft_cases(file, project)


def _bind_all(file: FeatureFile, drafts: list[DraftCase], project: Project) -> list[Finding]:
    binder = Binder(file, project)
    for draft in drafts:
        binder.bind(draft)
    return file.findings


def _add_feature(suite: Suite, file: FeatureFile, drafts: list[DraftCase], project: Project) -> None:
    binder = Binder(file, project)
    meanings = [binder.bind(draft) for draft in drafts]
    if drafts and file.feature and not file.findings:
        builder = ModelBuilder(file, file.feature)
        suite.cases.extend(map(builder.add, drafts, meanings))
        suite.features.append(builder.feature)


def _tags_in_project(project: Project) -> set[str]:
    paths = Locations([str(project.root / "features")], project).lines
    features = (_read(path, project)[0].feature for path in paths)
    return {tag.name for feature in features if feature for section in feature.walk() for tag in section.tags}
