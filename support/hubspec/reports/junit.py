"""JUnit XML for CI servers, valid after every result, and with an error until the run has finished."""

import html
import time
from collections import Counter
from pathlib import Path

from hubspec.reports import prose
from hubspec.results import Outcome, Run, ScenarioResult
from hubspec.results.growing_file import GrowingFile
from hubspec.results.record import UNFINISHED, run_faults, unseen_faults, without_scenarios
from hubspec.text.escaping import visible

_ELEMENTS = {
    Outcome.FAILED: "failure",
    Outcome.BROKEN: "error",
    Outcome.KNOWN: "skipped",
    Outcome.SKIPPED: "skipped",
    Outcome.NOT_RUN: "skipped",
}
_END = b"</testsuite>\n</testsuites>\n"
_TOTALS_WIDTH = 100
"""The totals are padded to this, so that they can be brought up to date in place."""


class JUnitReport:
    def __init__(self, path: Path, run: Run) -> None:
        self._run, self._facts = run, without_scenarios(run)
        self._cases, self._seconds = 0, 0.0
        self._elements = Counter[str]()
        self._names: set[tuple[str, str]] = set()
        self._suite = _suite_facts(self._facts).encode()
        path.parent.mkdir(parents=True, exist_ok=True)
        self._file = GrowingFile(path, self._head(run_errors=1), _run_error([UNFINISHED]) + _END)

    def add(self, result: ScenarioResult) -> None:
        scenario, outcome = result.scenario, result.verdict.outcome
        explanation, content = prose.explanation(result), ""
        output = [attempt.output for attempt in result.attempts]
        if outcome is Outcome.PASSED:
            output += explanation
        else:
            explanation.append(f"Run again: {prose.rerun_command(scenario, self._facts)}")
            content = _not_passed(outcome, prose.headline(result), explanation)
            self._elements[_ELEMENTS[outcome]] += 1
        if result.transcript:
            output.append(f"Transcript: {result.transcript}")
        content += f"<system-out>{_lines(output)}</system-out>"
        where = f'file="{_attribute(scenario.file)}" line="{scenario.line}"'
        group, name = scenario.file.removesuffix(".feature"), scenario.title
        if (group, name) in self._names:  # GitLab keeps only one test case of each name
            name += f" (line {scenario.line})"
        self._names.add((group, name))
        self._cases += 1
        self._seconds += result.seconds
        self._file.append(_case(group, name, result.seconds, where, content))
        self._file.update_head(self._head(run_errors=1))

    def finish(self) -> None:
        unseen, faults = unseen_faults(self._run), run_faults(self._run)
        last = f"<system-err>{_lines(faults)}</system-err>\n".encode() if faults else b""
        self._file.close(self._head(run_errors=bool(unseen)), (_run_error(unseen) if unseen else last) + _END)

    def _head(self, *, run_errors: int) -> bytes:
        seen = self._elements
        totals = (
            f'tests="{self._cases + run_errors}" failures="{seen["failure"]}" '
            f'errors="{seen["error"] + run_errors}" skipped="{seen["skipped"]}" time="{self._seconds:.3f}"'
        ).ljust(_TOTALS_WIDTH)
        start = f'<?xml version="1.0" encoding="UTF-8"?>\n<testsuites {totals}>\n<testsuite {totals}'
        return start.encode() + self._suite


def _run_error(faults: list[str]) -> bytes:
    """Without this test case, a CI server would show green beside an exit code that says otherwise."""
    return _case("hubspec", prose.THE_RUN, 0, "", _not_passed(Outcome.BROKEN, faults[0], faults))


def _case(group: str, name: str, seconds: float, where: str, content: str) -> bytes:
    names = f'classname="{_attribute(group.replace("/", "."))}" name="{_attribute(name)}"'
    return f'<testcase {names} time="{seconds:.3f}" {where}>{content}</testcase>\n'.encode()


def _not_passed(outcome: Outcome, message: str, lines: list[str]) -> str:
    element = _ELEMENTS[outcome]
    return f'<{element} type="{outcome}" message="{_attribute(message)}">{_lines(lines)}</{element}>'


def _suite_facts(run: Run) -> str:
    started = time.strftime("%Y-%m-%dT%H:%M:%S", time.localtime(run.started))
    properties = "".join(
        f'<property name="{label.lower()}" value="{_attribute(value)}"/>'
        for label, value in prose.setting(run).items()
    )
    return (
        f'\n name="{_attribute(run.profile)}" timestamp="{started}">\n<properties>{properties}</properties>\n'
    )


def _lines(lines: list[str]) -> str:
    return html.escape(visible("\n".join(filter(None, lines))), quote=False)


def _attribute(text: str) -> str:
    return html.escape(visible(text)).replace("\n", "&#10;")
