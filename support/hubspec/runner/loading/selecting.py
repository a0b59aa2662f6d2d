"""Which scenarios a command line asks for, and the parts of it that ask for nothing."""

import os
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from typing import Any

from allure_commons.utils import get_testplan

from hubspec.errors import BadInput
from hubspec.gherkin.locating import WHOLE_FILE
from hubspec.gherkin.outlines import DraftCase
from hubspec.gherkin.syntax import FeatureFile, Finding, Section
from hubspec.gherkin.tags import OUR_TAGS
from hubspec.profiles.options import READERS
from hubspec.reports.allure.identity import is_planned
from hubspec.runner.cases import Case
from hubspec.text.typos import typo_of
from hubspec.text.wording import count, nearest

_TEST_PLAN = "ALLURE_TESTPLAN_PATH"
_PLANNED = "AllureFormatter.test_plan"
_HIDE_EXCLUDED = "AllureFormatter.hide_excluded"
_TAG_IN_EXPRESSION = re.compile(r"(?<![^\s(,])[-~]?@?([^\s(),@]+)")
_OPERATORS = ("and", "or", "not")
_OTHER_WORDS = re.compile("speed|feed|need|send|seen|shared|share|hard|deep|timing|put|cut", re.IGNORECASE)
"""One typo away from one of our -D names, but more likely a name of the user's own."""


def at_lines(file: FeatureFile, drafts: list[DraftCase], lines: Collection[int]) -> list[DraftCase]:
    """A line selects the row, Examples, scenario, rule or feature that it is part of."""
    last = len(file.lines) - (file.lines[-1] == "")
    chosen: set[DraftCase] = set()
    for line in sorted(lines):
        if line > last:
            file.report(line, f"There is no such line: the file has {count(last, 'line')}.")
        elif line == WHOLE_FILE:
            chosen.update(drafts)
        elif file.feature is not None:
            chosen.update(_at_line(file.feature, drafts, line))
    return [draft for draft in drafts if draft in chosen]


def _at_line(feature: Section, drafts: list[DraftCase], line: int) -> list[DraftCase]:
    if rows := [
        draft for draft in drafts if draft.info.line == line and draft.examples and draft.examples.table
    ]:
        return rows
    begun = (section for section in feature.walk() if section.first_line <= line)
    section = max(begun, key=lambda section: section.first_line, default=feature)
    if section.parent and section.line == section.parent.line:  # the rows that a tag gave to an outline
        section = section.parent
    return [draft for draft in drafts if section in (draft.examples or draft.scenario).lineage()]


def passes_filters(config: Any, draft: DraftCase) -> bool:
    named = not config.name or config.name_re.search(draft.behave_name)
    tagged = config.tag_expression.check(set(draft.info.tags))
    return bool(named and tagged and (is_in_test_plan(config, draft) or not _hides_excluded(config)))


def is_in_test_plan(config: Any, case: DraftCase | Case) -> bool:
    """True if Allure's test plan names it or its group of rows, or if there is no plan."""
    # It is kept in the userdata because a cluster's workers are sent that, and not this environment.
    if os.environ.get(_TEST_PLAN) and _PLANNED not in config.userdata:
        config.userdata[_PLANNED] = _read_test_plan()
    plan = config.userdata.get(_PLANNED)
    return not plan or any(is_planned(each.info, plan) for each in (case, case.row_group) if each)


def _read_test_plan() -> list[dict[str, Any]]:
    try:
        return [{**entry} for entry in get_testplan()]
    except (OSError, ValueError, AttributeError, TypeError) as error:
        raise BadInput(
            f"Cannot read the test plan {os.environ[_TEST_PLAN]}, which {_TEST_PLAN} names: {error}.",
            cure='It should look like {"tests": [{"id": "7"}, {"selector": "Feature: Scenario"}]}',
        ) from None


def _hides_excluded(config: Any) -> bool:
    """allure-behave takes any text for a yes, even "false"."""
    return str(config.userdata.get(_HIDE_EXCLUDED, "")).lower() not in ("", "false", "no", "off", "0")


def dissolve_partial_groups(drafts: Iterable[DraftCase], selected: Sequence[DraftCase]) -> None:
    """`@rows_must_pass=190` says nothing about three rows that are run by themselves."""
    left_out = Counter(draft.row_group for draft in drafts) - Counter(draft.row_group for draft in selected)
    for draft in selected:
        if draft.row_group in left_out:
            draft.row_group = None


def idle_filters(
    config: Any, drafts: Sequence[DraftCase], tags_elsewhere: Callable[[], set[str]]
) -> Iterator[Finding]:
    """Each `--name` and tag that picks nothing, even if the others pick something."""
    for pattern in config.name or ():
        if not any(re.search(pattern, draft.behave_name) for draft in drafts):
            close = nearest(pattern, {draft.info.name for draft in drafts}, cutoff=0.5)
            guess = f'Did you mean "{close}"? ' if close else ""
            advice = f"{guess}It is a regular expression, in which case matters."
            yield Finding("", 0, f'--name "{pattern}" matches no scenario.', advice)
    known = {tag for draft in drafts for tag in draft.info.tags} | OUR_TAGS
    if unknown := _unknown(_tags_asked_for(config), known):
        known |= tags_elsewhere()
        for tag in _unknown(unknown, known):
            close = nearest(tag, known)
            advice = f"Did you mean @{close}?" if close else ""
            yield Finding("", 0, f"--tags names @{tag}, which no scenario has.", advice)


def _tags_asked_for(config: Any) -> list[str]:
    """Only those on the command line: `not @wip` in the settings is fine though no scenario has @wip."""
    configured = set(_tags_in(config.config_tags or config.default_tags))
    return [tag for tag in _tags_in(config.tags) if tag not in configured]


def _tags_in(expression: str | Sequence[str] | None) -> list[str]:
    text = expression if isinstance(expression, str) else " ".join(expression or ())
    return [word for word in dict.fromkeys(_TAG_IN_EXPRESSION.findall(text)) if word not in _OPERATORS]


def _unknown(tags: Iterable[str], known: Collection[str]) -> list[str]:
    return [tag for tag in tags if tag not in known and not any(fnmatchcase(name, tag) for name in known)]


def nothing_selected(config: Any) -> Finding:
    tags = [config.tags] if isinstance(config.tags, str) else config.tags or []
    filters = [f'--tags "{tag}"' for tag in tags if tag] + [f'--name "{name}"' for name in config.name or ()]
    for option, pattern in (("--include", config.include_re), ("--exclude", config.exclude_re)):
        if pattern:
            filters.append(f'{option} "{pattern.pattern}"')
    if config.userdata.get(_PLANNED):
        filters.append(f"with the test plan that {_TEST_PLAN} names")
    return Finding("", 0, f"No scenario is selected by {' '.join([*config.paths, *filters])}.")


def misspelt_defines(names: Iterable[str]) -> Iterator[Finding]:
    for name in names:
        bare = re.sub(r"^hubspec[_.-]", "", name.lower())
        meant = None if name in READERS or _OTHER_WORDS.fullmatch(bare) else typo_of(bare, READERS)
        if meant:
            yield Finding("", 0, f"-D {name} would have no effect.", f"Did you mean -D {meant}?")
