"""From feature files to the cases of a run, or to the findings of a check that runs nothing.

Each file is parsed, then `selecting` picks its scenarios and `binding` gives their steps a meaning.
"""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hubspec import recordings
from hubspec.errors import BadInput
from hubspec.gherkin.locating import Locations
from hubspec.gherkin.outlines import DraftCase, draft_cases
from hubspec.gherkin.parsing import parse
from hubspec.gherkin.syntax import FeatureFile, Finding, refusal
from hubspec.profiles import Project
from hubspec.runner.behave.model import ModelBuilder
from hubspec.runner.behave.project_code import configuration_of, load_steps
from hubspec.runner.cases import Logs, Meaning, Suite
from hubspec.runner.loading import selecting
from hubspec.runner.loading.binding import Binder, type_of
from hubspec.runner.loading.rules import files_with_rules
from hubspec.text.decoding import plain_lines, read_text
from hubspec.text.wording import count


@dataclass(frozen=True)
class Inspection:
    files: list[Path]
    scenarios: int
    findings: list[Finding]


def load_suite(
    config: Any, project: Project, *, defines: Mapping[str, str], logs: Logs | None = None
) -> Suite:
    """What behave's `config` selects. Call it after the step modules are loaded.

    Only selected scenarios need steps that exist, so that work in progress does not hold up the rest.
    """
    locations = Locations(config.paths or [str(project.root / "features")], project)
    findings = [*selecting.misspelt_defines(defines), *locations.findings]
    suite = Suite([], [], logs=logs or {})
    every_draft: list[DraftCase] = []
    picked: set[str] = set()
    chosen = {
        path: lines for path, lines in locations.lines.items() if not config.exclude(os.path.relpath(path))
    }
    known = set(map(Path.resolve, chosen))
    for path in (*chosen, *(each for each in files_with_rules(chosen, project) if each not in known)):
        file, drafts = _read(path, project, config.lang or "en")
        selected = selecting.at_lines(file, drafts, chosen.get(path, ()))
        selected = [draft for draft in selected if selecting.passes_filters(config, draft)]
        every_draft += drafts if path in chosen else ()
        selecting.dissolve_partial_groups(drafts, selected)
        picked.update(each.info.id for each in selected)
        _add_feature(suite, file, [d for d in drafts if d.is_rule or d.info.id in picked], project)
        findings += file.findings
    applying = {
        rule
        for case in {each.info.file: each for each in suite.cases}.values()
        for rule in suite.rules_for(case)
    }
    suite.rules[:] = (rule for rule in suite.rules if rule in applying or rule.info.id in picked)
    findings += selecting.idle_filters(config, every_draft, lambda: _tags_in_project(project))
    if findings or not (suite.cases or suite.rules):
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


def meanings_in(text: str, project: Project) -> list[Meaning]:
    """Of the steps of an English feature that is in no file. Call it after the step modules are loaded."""
    path = project.root / "features/unsaved.feature"
    file = FeatureFile(path, project.show(path), plain_lines(text).split("\n"), "en")
    parse(file, type_of)
    binder = Binder(file, project)
    meanings = [meaning for draft in draft_cases(file, project) for _, meaning in binder.bind(draft)]
    for finding in file.findings:
        raise BadInput(finding.message)
    return meanings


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
    binder, logs = Binder(file, project), Logs()
    for draft in drafts:
        binder.bind(draft)
        _conversations(file, draft, logs)
    return file.findings


def _add_feature(suite: Suite, file: FeatureFile, drafts: list[DraftCase], project: Project) -> None:
    binder = Binder(file, project)
    meanings = [binder.bind(draft) for draft in drafts]
    conversations = [_conversations(file, draft, suite.logs) for draft in drafts]
    if drafts and file.feature and not file.findings:
        builder = ModelBuilder(file, file.feature)
        for case in map(builder.add, drafts, meanings, conversations):
            (suite.rules if case.is_rule else suite.cases).append(case)
        suite.features.append(builder.feature)


def _conversations(file: FeatureFile, draft: DraftCase, logs: Logs) -> Sequence[recordings.Entry]:
    try:
        if draft.conversations and draft.conversations not in logs:
            logs[draft.conversations] = recordings.entries(draft.conversations)
        entries = logs[draft.conversations] if draft.conversations else ()
        if (quota := draft.conversations_must_pass) is not None and not 1 <= quota <= len(entries):
            raise BadInput(
                f"@rows_must_pass={quota} is out of range: there are {count(len(entries), 'conversation')}."
            )
    except BadInput as error:
        file.report(draft.scenario.line, error.message, error.cure)
        return ()
    return entries


def _tags_in_project(project: Project) -> set[str]:
    paths = Locations([str(project.root / "features")], project).lines
    features = (_read(path, project)[0].feature for path in paths)
    return {tag.name for feature in features if feature for section in feature.walk() for tag in section.tags}
