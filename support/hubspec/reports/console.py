"""What a run prints: each result as it arrives, and then a summary."""

import contextlib
import heapq
import time
from pathlib import Path
from typing import NamedTuple, TextIO

from rich import console, progress
from rich.text import Text

from hubspec.conversation import Message
from hubspec.processes.shell import typed
from hubspec.reports import prose
from hubspec.reports.folder import INDEX, LATEST
from hubspec.reports.recorded_rows import FirstRows, counted
from hubspec.results import Outcome, Run, ScenarioInfo, ScenarioResult, StepResult
from hubspec.results.record import exit_code, run_faults
from hubspec.secrets import mask
from hubspec.text.escaping import printable
from hubspec.text.wording import count, duration, shorten

SLOWEST = 3
ROWS_SHOWN = 3
"""Of one scenario's recorded rows that share an outcome."""

_STYLES = {
    Outcome.PASSED: "green",
    Outcome.FAILED: "bold red",
    Outcome.BROKEN: "bold yellow",
    Outcome.KNOWN: "cyan",
}


class Line(NamedTuple):
    text: str
    lead: str = ""
    """Comes before the text, and takes the style."""
    style: str = ""


_BLANK = Line("")


class Log:
    """Shows plain lines, for a file or a pipe."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def show(self, lines: list[Line]) -> None:
        text = "".join(f"{line.lead}{line.text}\n" for line in lines)
        with contextlib.suppress(OSError):  # `behave | head` must not cost us the other reports
            self._stream.write(_printable(text, self._stream))
            self._stream.flush()

    def advance(self) -> None:
        """One more scenario is over."""

    def stop(self) -> None:
        """No more scenarios will come, though lines may."""


class Terminal(Log):
    """Shows coloured lines above a progress bar."""

    def __init__(self, stream: TextIO, planned: int) -> None:
        super().__init__(stream)
        self._progress = progress.Progress(
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TextColumn("scenarios,"),
            progress.TimeRemainingColumn(),
            progress.TextColumn("left"),
            console=console.Console(file=stream, soft_wrap=True),
            transient=True,
            refresh_per_second=4,
            speed_estimate_period=3600,  # a scenario on a real model can outlast the usual half minute
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self._task = self._progress.add_task("", total=planned)
        self._progress.advance(self._task, 0)  # a first sample, so that one result gives an estimate
        self._progress.start()

    def show(self, lines: list[Line]) -> None:
        styled = (
            Text.assemble((_printable(lead, self._stream), style), _printable(text, self._stream))
            for text, lead, style in lines
        )
        with contextlib.suppress(OSError):
            self._progress.console.print(Text("\n").join(styled))

    def advance(self) -> None:
        self._progress.advance(self._task)

    def stop(self) -> None:
        with contextlib.suppress(OSError):
            self._progress.stop()


def _printable(text: str, stream: TextIO) -> str:
    encoding = getattr(stream, "encoding", None) or "utf-8"
    return printable(mask(text)).encode(encoding, "backslashreplace").decode(encoding)


class Console:
    def __init__(self, run: Run, folder: Path, screen: Log, slowest: int | None = None) -> None:
        """`folder` is the run's, as it should be shown. `slowest` asks for that many scenarios and files."""
        self._slowest_asked = slowest
        self._run, self._folder, self._screen = run, folder, screen
        self._speaking = ""
        self._after_blank = True
        self._is_among_first = FirstRows(ROWS_SHOWN)
        heading = [Line(value, f"{label + ':':9}", "bold") for label, value in prose.setting(run).items()]
        screen.show([*heading, _BLANK])

    def add(self, result: ScenarioResult) -> None:
        outcome, scenario = result.verdict.outcome, result.scenario
        self._speaking = ""
        self._screen.advance()
        if outcome not in _STYLES:
            return  # the summary lists these, grouped by reason
        is_red = outcome in (Outcome.FAILED, Outcome.BROKEN)
        if scenario.is_recorded_row and not (is_red and self._is_among_first(result)):
            return  # the summary counts these
        title = f"{scenario.title}  ({scenario.location}, {duration(result.seconds)})"
        lines = [Line(title, f"{outcome:8}", _STYLES[outcome]), *_plain(self._body(result), 4)]
        self._show([*lines, _BLANK] if is_red else lines)

    def message(self, scenario: ScenarioInfo, message: Message) -> None:
        lead = f"    {_clock(message.at)}  {message.speaker:9}  "
        calls = [f"[calls {call.name}]" for call in message.tool_calls]
        first, *rest = " ".join(filter(None, [message.text, *calls])).split("\n")
        self._show_under(scenario, [Line(first, lead, "dim"), *_plain(rest, len(lead))])

    def step(self, scenario: ScenarioInfo, step: StepResult) -> None:
        self._show_under(scenario, [Line(step.text, f"    {_clock(time.time())}  {step.keyword} ", "bold")])

    def finish(self) -> None:
        run = self._run
        self._screen.stop()
        self._show(
            [
                *self._grouped("Skipped", Outcome.SKIPPED),
                *self._grouped("Known failures", Outcome.KNOWN),
                *self._grouped("Not run", Outcome.NOT_RUN),
                *_section("Failed", self._recap(Outcome.FAILED)),
                *_section("Broken", self._recap(Outcome.BROKEN)),
                *_section("Recorded conversations", self._recorded()),
                *_section("Problems with the run", run_faults(run)),
                *_section("Keep in mind", run.caveats),
                _BLANK,
                Line(str(self._folder / INDEX), "Transcripts: ", "bold"),
                Line(self._report_command(), "Report:      ", "bold"),
                _BLANK,
                Line(self._totals(), prose.counts_line(run), "bold red" if exit_code(run) else "bold green"),
                *map(Line, filter(None, [prose.mean_line(run)])),
                *self._slowest(),
            ]
        )

    def _show(self, lines: list[Line]) -> None:
        self._screen.show(lines[1:] if self._after_blank and lines[0] == _BLANK else lines)
        self._after_blank = lines[-1] == _BLANK

    def _show_under(self, scenario: ScenarioInfo, lines: list[Line]) -> None:
        heading = [] if self._speaking == scenario.id else [Line("", f"  {_named(scenario)}", "dim")]
        self._speaking = scenario.id
        self._show([*heading, *lines])

    def _body(self, result: ScenarioResult) -> list[str]:
        notes = dict.fromkeys(note for attempt in result.attempts for note in attempt.transcript.notes)
        if result.verdict.outcome is Outcome.KNOWN:
            return [*filter(None, [prose.tally_line(result)]), *notes]
        if result.verdict.outcome is Outcome.PASSED:
            return [*prose.explanation(result), *notes]
        after = list(notes)
        if source := result.scenario.row_source:
            after.append(f"Row:        {source}")
        if result.transcript:
            after.append(f"Transcript: {self._folder / result.transcript}")
        after.append(f"Run again:  {prose.rerun_command(result.scenario, self._run)}")
        return prose.explanation(result) + prose.indent(after)

    def _with(self, outcome: Outcome) -> tuple[list[ScenarioResult], list[str]]:
        """Those to name, and a line about the rest."""
        first = FirstRows(ROWS_SHOWN)
        results = [each for each in self._run.scenarios if each.verdict.outcome is outcome and first(each)]
        results.sort(key=lambda result: (result.scenario.file, result.scenario.line))
        more = first.left_out(outcome)
        return results, [f"... and {count(more, 'more row')} on recorded conversations."] if more else []

    def _grouped(self, title: str, outcome: Outcome) -> list[Line]:
        by_reason: dict[str, list[str]] = {}
        results, rest = self._with(outcome)
        for result in results:
            by_reason.setdefault(result.verdict.reason, []).append(_named(result.scenario))
        lines = []
        for reason, names in by_reason.items():
            lines += [reason, *prose.indent(names)] if reason else names
        return _section(title, lines + rest)

    def _recap(self, outcome: Outcome) -> list[str]:
        results, rest = self._with(outcome)
        return [f"{_named(each.scenario)}\n  {shorten(prose.headline(each))}" for each in results] + rest

    def _recorded(self) -> list[str]:
        return [f"{row.name}  ({row.location})\n  {text}" for row, text in counted(self._run.scenarios)]

    def _report_command(self) -> str:
        if shard := self._run.shard:
            return f"hubspec report, followed by the folders of all {count(shard.of, 'shard')}"
        return typed(["hubspec", "report", *([] if self._folder == Path(LATEST) else [str(self._folder)])])

    def _totals(self) -> str:
        run = self._run
        times = f"Load time {duration(run.load_seconds)}, run time {duration(run.run_seconds)}."
        # A log has no colour to show that "3 passed" is not the whole story.
        caution = ", with problems (see above)" if run.problems else ""
        return f" ({count(len(run.scenarios), 'scenario')}){caution}. {times}"

    def _slowest(self) -> list[Line]:
        ran = [each for each in self._run.scenarios if each.attempts and not each.scenario.is_recorded]
        by_file: dict[str, list[float]] = {}
        for result in ran:
            by_file.setdefault(result.scenario.file, []).append(result.seconds)
        scenarios = [(each.seconds, _named(each.scenario)) for each in ran]
        files = [
            (sum(times), f"{file}  ({count(len(times), 'scenario')})") for file, times in by_file.items()
        ]
        asked = self._slowest_asked
        return [
            *_longest("Slowest", scenarios, SLOWEST if asked is None else asked),
            *_longest("Slowest files", files, asked or 0),
        ]


def _longest(title: str, timed: list[tuple[float, str]], most: int) -> list[Line]:
    longest = heapq.nlargest(most, timed, key=lambda each: each[0])
    return _section(title, [f"{duration(seconds):>9}  {name}" for seconds, name in longest])[1:]


def _clock(at: float) -> str:
    return time.strftime("%H:%M:%S", time.localtime(at))


def _named(scenario: ScenarioInfo) -> str:
    places = dict.fromkeys([scenario.location, scenario.row_source])
    return f"{scenario.title}  ({', '.join(filter(None, places))})"


def _plain(lines: list[str], by: int) -> list[Line]:
    return [Line(line) for line in prose.indent(lines, by)]


def _section(title: str, lines: list[str]) -> list[Line]:
    return [_BLANK, Line("", f"{title}:", "bold"), *_plain(lines, 2)] if lines else []
