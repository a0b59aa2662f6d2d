"""A comparison for a terminal, as Markdown, and as a page with the intervals drawn."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from urllib.parse import quote

import hubspec.reports
from hubspec.compare.artifacts import ArtifactChange
from hubspec.compare.comparison import Change, Comparison, ScenarioChange, Side
from hubspec.compare.replies import Exchange, exchanges
from hubspec.conversation import Role, story
from hubspec.processes import shell
from hubspec.reports import command_output, prose
from hubspec.reports.highlighting import Marker
from hubspec.reports.pages import html_environment
from hubspec.results import Run, ScenarioInfo
from hubspec.text.wording import count, shorten

_TEMPLATES = [Path(file).with_name("templates") for file in (__file__, hubspec.reports.__file__)]
_HASH = re.compile(r"[0-9a-f]{40,}")
_ROWS_LISTED = 10
"""Of one scenario's recorded rows that changed in the same way."""
_NOTHING_DIFFERS = "Nothing that the runs recorded differs."
_REPLIES_PRINTED, _REPLIES_ON_THE_PAGE = 10, 100
_COUNTED_AS = {
    Change.NOW_FAILS: "newly failing (may be chance)",
    Change.NOW_PASSES: "newly passing (may be chance)",
}

Replies = Sequence[tuple[ScenarioChange, tuple[Exchange, Exchange]]]


def replies_to_show(comparison: Comparison, before: Path, after: Path) -> Replies:
    news = (each for each in _listed(comparison)[0] if each.is_news)
    found = ((each, pair) for each in news if (pair := exchanges(each, before, after)))
    return list(islice(found, _REPLIES_ON_THE_PAGE))


def as_text(comparison: Comparison, artifacts: Sequence[ArtifactChange], replies: Replies) -> list[str]:
    facts = command_output.text_table(_facts(comparison)) if comparison.differences else [_NOTHING_DIFFERS]
    advice, commands = how_to_settle(comparison)
    sections = [
        _runs(comparison),
        facts,
        *([f"Artifact {shorten(each.title)}:", *prose.indent(each.lines)] for each in artifacts),
        command_output.text_table(_scenarios(comparison)),
        _listed(comparison)[1],
        command_output.text_table(means) if (means := _means(comparison)) else [],
        *(_in_brief(*each) for each in replies[:_REPLIES_PRINTED]),
        ["--html shows the replies of more scenarios."] if replies[_REPLIES_PRINTED:] else [],
        [f"Warning: {warning}" for warning in comparison.warnings],
        [_headline(comparison), _method(comparison)],
        [advice, *prose.indent(commands)] if commands else [],
    ]
    return [line for section in sections if section for line in (*section, "")][:-1]


def as_markdown(comparison: Comparison, artifacts: Sequence[ArtifactChange], replies: Replies) -> str:
    plain = command_output.markdown_text
    advice, commands = how_to_settle(comparison)
    sections = [
        [f"## {_headline(comparison)}"],
        [f"- {plain(line)}" for line in _runs(comparison)],
        *([f"> **Warning:** {plain(warning)}"] for warning in comparison.warnings),
        command_output.markdown_table(_scenarios(comparison)),
        _listed(comparison)[1],
        command_output.markdown_table(means) if (means := _means(comparison)) else [],
        [_method(comparison)],
        [advice, "", *command_output.markdown_block(commands, "sh")] if commands else [],
        ["### Both replies", "", *command_output.markdown_table(_side_by_side(replies))] if replies else [],
        ["### What differs"],
        command_output.markdown_table(_facts(comparison)) if comparison.differences else [_NOTHING_DIFFERS],
        *(
            [f"### Artifact {plain(each.title)}", "", *command_output.markdown_block(each.lines, "diff")]
            for each in artifacts
        ),
    ]
    return "\n\n".join("\n".join(section) for section in sections if section) + "\n"


def as_page(comparison: Comparison, artifacts: Sequence[ArtifactChange], replies: Replies, path: Path) -> str:
    """`path` is where it will be saved, from where it links to the transcripts."""
    environment = html_environment(_TEMPLATES)
    environment.globals |= {"story": story, "Marker": Marker}
    environment.filters |= {
        "row": prose.row_line,
        "headline": prose.headline,
        "percent": lambda share: f"{share * 100:.1f}%",
        "link": lambda page: _link(page.resolve(), path.resolve().parent),
    }
    return environment.get_template("comparison.html").render(
        comparison=comparison,
        listed=_listed(comparison),
        means=_means(comparison),
        artifacts=artifacts,
        replies={each.scenario.id: pair for each, pair in replies},
        settle=how_to_settle(comparison),
        headline=_headline(comparison),
        method=_method(comparison),
        runs=[_setting(comparison.before), _setting(comparison.after)],
        facts=_facts(comparison)[1:],
        nothing_differs=_NOTHING_DIFFERS,
    )


def _headline(comparison: Comparison) -> str:
    counts = Counter(each.change for each in comparison.changes)
    # Beside scenarios that now fail, "0 worse" would read as an all-clear.
    is_clear = not (counts[Change.WORSE] or counts[Change.NOW_FAILS])
    return ", ".join(filter(None, ["0 worse" if is_clear else "", counts_line(counts)]))


def counts_line(counts: Counter[Change]) -> str:
    return ", ".join(f"{counts[each]} {_COUNTED_AS.get(each, each)}" for each in Change if counts[each])


def how_to_settle(comparison: Comparison) -> tuple[str, list[str]]:
    """A sentence, and the commands that it leads to. There are none unless a scenario now fails."""
    places, trials = comparison.unsettled

    def command(run: Run, folder: str) -> str:
        kept = (each for each in run.rerun_options if not each.startswith(("-D", "trials=", "recheck=")))
        options = [*kept, f"trials={trials}", f"out={folder}"]
        words = [*places, *(word for each in options for word in ("-D", each))]
        return f"{shell.command_for('behave')} {shell.typed(words)}"

    commands = [
        f"{command(comparison.before, 'reports/before')}  # with the target as it was",
        f"{command(comparison.after, 'reports/after')}  # with the target as it is",
        f"{shell.command_for('hubspec')} compare reports/before reports/after",
    ]
    return "To tell whether the new failures are chance, repeat them:", commands if places else []


def _in_brief(change: ScenarioChange, pair: tuple[Exchange, Exchange]) -> list[str]:
    scenario, asked = change.scenario, pair[1].words_of(Role.USER)
    lines = [prose.row_line(scenario), asked and f"Me: {shorten(asked, 200)}"]
    for name, side, exchange in zip("AB", (change.before, change.after), pair, strict=True):
        lines.append(f"{name}:  {_reply(exchange)}")
        lines.append(f"    {shorten(prose.headline(side.result), 200)}".rstrip() if side else "")
    title = f"{change.change.capitalize()}: {shorten(scenario.name)}  ({scenario.location})"
    return [title, *prose.indent(filter(None, lines))]


def _side_by_side(replies: Replies) -> command_output.Rows:
    rows = (
        [_title(each.scenario), shorten(new.words_of(Role.USER), 200), _reply(old), _reply(new)]
        for each, (old, new) in replies
    )
    return [["Scenario", "Me", "A", "B"], *rows]


def _reply(exchange: Exchange) -> str:
    return shorten(exchange.words_of(Role.AGENT), 300) or "(no reply)"


def _link(page: Path, folder: Path) -> str:
    if page.drive != folder.drive:
        return page.as_uri()
    return quote(Path(os.path.relpath(page, folder)).as_posix())


def _method(comparison: Comparison) -> str:
    if not comparison.by_chance:
        return "Neither run used a live model, so every change counts."
    sides = (side for each in comparison.changes for side in (each.before, each.after) if side)
    if not any(side.result.verdict.tally for side in sides):
        return "A live model answers differently each time, so one trial cannot tell a change from chance."
    return "p is corrected for the number of scenarios: the risk of even one false alarm is at most 5%."


def _setting(run: Run) -> str:
    return f"{run.id}: profile {run.profile}; {run.target}; model {run.model}"


def _runs(comparison: Comparison) -> list[str]:
    return [f"A is {_setting(comparison.before)}", f"B is {_setting(comparison.after)}"]


def _facts(comparison: Comparison) -> command_output.Rows:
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


def _means(comparison: Comparison) -> command_output.Rows:
    scenarios, means = comparison.pass_k
    rows = [[f"pass^{k}", *(f"{mean:.1%}" for mean in pair)] for k, pair in means.items()]
    return [[f"Mean over {count(scenarios, 'scenario')} with trials", "A", "B"], *rows] if rows else []


def _scenarios(comparison: Comparison) -> command_output.Rows:
    def cell(side: Side | None) -> str:
        if side is None:
            return "-"
        passes = f"{side.score.passed}/{side.score.trials}" if side.result.verdict.tally else ""
        bounds = "({:.0%} to {:.0%})".format(*side.interval) if passes and side.by_chance else ""
        return f"{side.result.verdict.outcome} {passes} {bounds}"

    rows = (
        [each.change, _title(each.scenario), cell(each.before), cell(each.after), each.why]
        for each in _listed(comparison)[0]
    )
    return [["Change", "Scenario", "A", "B", "Why"], *rows]


def _title(scenario: ScenarioInfo) -> str:
    """Rows share a name, so a long one must not push out what tells them apart."""
    if not scenario.row:
        return shorten(scenario.name or scenario.location, 70)
    return f"{shorten(scenario.name, 30)} ({shorten(prose.row_line(scenario), 60)})".lstrip()
