"""What a scenario is to Allure: its names, labels, links and parameters, and its place in a test plan.

allure-behave's functions expect behave's Scenario, which a result does not keep, so they get an imitation.
"""

import html
from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any

from allure_behave import utils as allure_behave
from allure_commons.mapping import labels_set
from allure_commons.model2 import Label, Link, Parameter, TestResult
from allure_commons.types import LabelType, LinkType
from allure_commons.utils import md5, platform_label

from hubspec.errors import BadInput
from hubspec.reports.prose import tally_line
from hubspec.results import AllureParameter, ScenarioInfo, ScenarioResult
from hubspec.text.escaping import visible

_patterns: dict[str, str | None] = {}
"""By the type of link. They hold for every result that this process writes."""


def use_link_patterns(userdata: Mapping[str, str]) -> None:
    """Take allure-behave's `-D AllureFormatter.issue_pattern` and `link_pattern`."""
    for kind in (LinkType.ISSUE, LinkType.LINK):
        option = f"AllureFormatter.{kind}_pattern"
        _patterns[kind] = userdata.get(option)
        try:
            _address(kind, "ID-1")
        except (LookupError, ValueError, AttributeError, TypeError):
            raise BadInput(
                f"-D {option}={userdata[option]} is not a pattern.",
                cure="Write {} where the name goes, as in https://example.com/{}",
            ) from None


def is_planned(scenario: ScenarioInfo, test_plan: list[dict[str, Any]]) -> bool:
    """Whether the plan names it as allure-behave would, or by the full name that its result has."""
    imitation, skipped = _imitate_scenario(scenario), []
    imitation.skip = lambda reason: skipped.append(reason)
    allure_behave.is_planned_scenario(imitation, test_plan)
    return not skipped or any(entry.get("selector") == visible(scenario.id) for entry in test_plan)


def identify(result: ScenarioResult, profile: str) -> TestResult:
    """A result that has no outcome and no steps yet. What a later trial sets replaces an earlier one's."""
    scenario, imitation = result.scenario, _imitate_scenario(result.scenario)
    details = [attempt.allure for attempt in result.attempts]
    own = {
        LabelType.FEATURE: scenario.feature,
        LabelType.STORY: scenario.rule,
        LabelType.FRAMEWORK: "behave",
        LabelType.LANGUAGE: platform_label(),
    }
    labels = [*own.items(), *(label for each in details for label in each.labels)]
    # The row and the profile tell tests apart, so a step's parameter of the same name replaces neither.
    fixed = [AllureParameter(*pair) for pair in (*scenario.row.items(), ("profile", profile))]
    added = {parameter.name: parameter for each in details for parameter in each.parameters}
    test = TestResult(
        name=visible(_last([scenario.location, scenario.title, *(each.title for each in details)])),
        # allure-behave makes these three from names alone, so that Allure takes two scenarios of one name,
        # or one scenario under two profiles, for retries. And a row's name changes when the row moves.
        fullName=visible(scenario.id),
        testCaseId=digest(scenario.id),
        historyId=digest(scenario.id, profile),
        titlePath=[
            visible(part) for part in (*allure_behave.get_title_path(imitation), scenario.rule) if part
        ],
        labels=labels_set(
            allure_behave.scenario_labels(imitation)
            + [Label(visible(name), visible(value)) for name, value in labels if value]
        ),
        links=_links(imitation, [link for each in details for link in each.links]),
        parameters=parameters([*fixed, *added.values()]),
    )
    _describe(test, result)
    return test


def parameters(given: list[AllureParameter]) -> list[Parameter]:
    return [
        Parameter(visible(p.name), _AlwaysTrue(visible(p.value)), p.excluded or None, p.mode) for p in given
    ]


def digest(*parts: str) -> str:
    """Given several parts, Allure's `md5` runs them together, and "a", "bc" would equal "ab", "c"."""
    return str(md5("\0".join(parts).encode(errors="replace")))


class _AlwaysTrue(str):
    """Keeps an empty value: Allure's writer drops false ones, and the report shows those as unknown."""

    def __bool__(self) -> bool:
        return True


def _imitate_scenario(scenario: ScenarioInfo) -> SimpleNamespace:
    # allure-behave would overlook the tags of a Rule, so all are given as the scenario's own.
    feature = SimpleNamespace(name=scenario.feature, tags=[])
    tags = list(scenario.tags)
    return SimpleNamespace(
        name=scenario.name, keyword="Scenario", filename=scenario.file, tags=tags, feature=feature
    )


def _links(imitation: SimpleNamespace, added: list[tuple[str, str, str]]) -> list[Link]:
    patterns = _patterns.get(LinkType.ISSUE), _patterns.get(LinkType.LINK)
    links = list(allure_behave.scenario_links(imitation, *patterns))
    for kind, target, name in added:
        url = visible(_address(kind, target))
        if all(link.url != url for link in links):
            links.append(Link(visible(kind), url, visible(name) or url))
    return links


def _address(kind: str, target: str) -> str:
    """`target` put into its type's pattern, unless it is a URL already, as allure-behave does for tags."""
    pattern = _patterns.get(kind)
    return pattern.format(target) if pattern and not target.startswith(("http://", "https://")) else target


def _describe(test: TestResult, result: ScenarioResult) -> None:
    markdown = _last([attempt.allure.description for attempt in result.attempts])
    as_html = _last([attempt.allure.description_html for attempt in result.attempts])
    texts = [markdown or result.scenario.description, tally_line(result)]
    test.description = visible("\n\n".join(filter(None, texts)))
    if as_html:
        test.descriptionHtml = visible(as_html) + _paragraph(tally_line(result))
    elif not markdown:  # Allure would read the feature file's plain text as Markdown too
        test.descriptionHtml = "".join(map(_paragraph, texts))


def _paragraph(text: str | None) -> str:
    return "<p>" + html.escape(visible(text)).replace("\n", "<br>") + "</p>" if text else ""


def _last(texts: list[str]) -> str:
    return next(filter(None, reversed(texts)), "")
