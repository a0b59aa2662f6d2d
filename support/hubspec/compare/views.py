"""A comparison for a terminal, as Markdown, and as a page with the intervals drawn."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import hubspec.reports
from hubspec.compare.comparison import ArtifactChange, Change, Comparison, ScenarioChange, Side
from hubspec.reports import output, prose
from hubspec.reports.pages import html_environment
from hubspec.results import Run, ScenarioInfo
from hubspec.text.wording import count, shorten

_TEMPLATES = [Path(file).with_name("templates") for file in (__file__, hubspec.reports.__file__)]
_HASH = re.compile(r"[0-9a-f]{40,}")
_ROWS_LISTED = 10
"""Of one scenario's recorded rows that changed in the same way."""
_NOTHING_DIFFERS = "Nothing that the runs recorded differs."


def as_text(comparison: Comparison, artifacts: Sequence[ArtifactChange]) -> list[str]:
    facts = output.text_table(_facts(comparison)) if comparison.differences else [_NOTHING_DIFFERS]
    sections = [
        _runs(comparison),
        facts,
        *([f"Artifact {shorten(each.title)}:", *prose.indent(each.lines)] for each in artifacts),
        output.text_table(_scenarios(comparison)),
        _listed(comparison)[1],
        output.text_table(means) if (means := _means(comparison)) else [],
        [f"Warning: {warning}" for warning in comparison.warnings],
        [_headline(comparison), _method(comparison)],
    ]
    return [line for section in sections if section for line in (*section, "")][:-1]


def as_markdown(comparison: Comparison, artifacts: Sequence[ArtifactChange]) -> str:
    plain = output.markdown_text
    sections = [
        [f"## {_headline(comparison)}"],
        [f"- {plain(line)}" for line in _runs(comparison)],
        *([f"> **Warning:** {plain(warning)}"] for warning in comparison.warnings),
        output.markdown_table(_scenarios(comparison)),
        _listed(comparison)[1],
        output.markdown_table(means) if (means := _means(comparison)) else [],
        [_method(comparison)],
        ["### What differs"],
        output.markdown_table(_facts(comparison)) if comparison.differences else [_NOTHING_DIFFERS],
        *(
            [f"### Artifact {plain(each.title)}", "", *output.markdown_block(each.lines, "diff")]
            for each in artifacts
        ),
    ]
    return "\n\n".join("\n".join(section) for section in sections if section) + "\n"


def as_page(comparison: Comparison, artifacts: Sequence[ArtifactChange]) -> str:
    environment = html_environment(_TEMPLATES)
    environment.filters |= {"title_of": _title, "percent": lambda share: f"{share * 100:.1f}%"}
    return environment.get_template("comparison.html").render(
        comparison=comparison,
        listed=_listed(comparison),
        means=_means(comparison),
        artifacts=artifacts,
        headline=_headline(comparison),
        method=_method(comparison),
        runs=[_setting(comparison.before), _setting(comparison.after)],
        facts=_facts(comparison)[1:],
        nothing_differs=_NOTHING_DIFFERS,
    )


def _headline(comparison: Comparison) -> str:
    counts = Counter(each.change for each in comparison.changes)
    return ", ".join(f"{counts[each]} {each}" for each in Change if counts[each] or each is Change.WORSE)


def _method(comparison: Comparison) -> str:
    if not comparison.by_chance:
        return "Neither run used a live model, so every change counts."
    return "p is corrected for the number of scenarios: the risk of even one false alarm is at most 5%."


def _setting(run: Run) -> str:
    return f"{run.id}: profile {run.profile}; {run.target}; model {run.model}"


def _runs(comparison: Comparison) -> list[str]:
    return [f"A is {_setting(comparison.before)}", f"B is {_setting(comparison.after)}"]


def _facts(comparison: Comparison) -> output.Rows:
    def brief(value: str) -> str:
        return value[:12] if _HASH.fullmatch(value) else value

    rows = ([each.fact, brief(each.before), brief(each.after)] for each in comparison.differences)
    return [["Differs", "A", "B"], *rows]


def _listed(comparison: Comparison) -> tuple[list[ScenarioChange], list[str]]:
    """The changes to show, and a line about the recorded rows that are left out, if any are."""
    seen, listed = Counter[tuple[str, Change]](), []
    for each in comparison.changes:
        seen[key := (each.scenario.part_of, each.change)] += 1
        if not each.scenario.is_recorded_row or seen[key] <= _ROWS_LISTED:
            listed.append(each)
    more = len(comparison.changes) - len(listed)
    return listed, [f"... and {count(more, 'more row')} on recorded conversations."] if more else []


def _means(comparison: Comparison) -> output.Rows:
    scenarios, means = comparison.pass_k
    rows = [[f"pass^{k}", *(f"{mean:.1%}" for mean in pair)] for k, pair in means.items()]
    return [[f"Mean over {count(scenarios, 'scenario')} with trials", "A", "B"], *rows] if rows else []


def _scenarios(comparison: Comparison) -> output.Rows:
    def cell(side: Side | None) -> str:
        if side is None:
            return "-"
        passes = f"{side.score.passed}/{side.score.trials}" if side.result.verdict.tally else ""
        bounds = "({:.0%} to {:.0%})".format(*side.interval) if passes and side.by_chance else ""
        return f"{side.result.verdict.outcome} {passes} {bounds}"

    rows = (
        [each.change, shorten(_title(each.scenario), 70), cell(each.before), cell(each.after), each.why]
        for each in _listed(comparison)[0]
    )
    return [["Change", "Scenario", "A", "B", "Why"], *rows]


def _title(scenario: ScenarioInfo) -> str:
    return scenario.title or scenario.location
