"""JUnit XML for CI servers, valid after every result."""

import html
import time
from collections import Counter
from pathlib import Path

from hubspec.reports import prose
from hubspec.results import Outcome, Run, ScenarioResult
from hubspec.results.growing_file import GrowingFile
from hubspec.results.record import run_faults, without_scenarios

_ELEMENTS = {
    Outcome.FAILED: "failure",
    Outcome.BROKEN: "error",
    Outcome.KNOWN: "skipped",
    Outcome.SKIPPED: "skipped",
    Outcome.NOT_RUN: "skipped",
}
_TOTALS_WIDTH = 100
"""The totals are padded to this, so that they can be brought up to date in place."""


class JUnitReport:
    def __init__(self, path: Path, run: Run) -> None:
        self._run, self._facts = run, without_scenarios(run)
        self._cases, self._seconds = 0, 0.0
        self._elements = Counter[str]()
        path.parent.mkdir(parents=True, exist_ok=True)
        head = self._head() + _suite_facts(self._facts).encode()
        self._file = GrowingFile(path, head, b"</testsuite>\n</testsuites>\n")

    def add(self, result: ScenarioResult) -> None:
        scenario, outcome = result.scenario, result.verdict.outcome
        explanation, content = prose.explanation(result), ""
        output = [attempt.output for attempt in result.attempts]
        if outcome is Outcome.PASSED:
            output += explanation
        else:
            explanation.append(f"Run again: {prose.rerun_command(scenario, self._facts)}")
            content = self._not_passed(outcome, prose.headline(result), explanation)
        if result.transcript:
            output.append(f"Transcript: {result.transcript}")
        content += f"<system-out>{_lines(output)}</system-out>"
        where = f'file="{_attribute(scenario.file)}" line="{scenario.line}"'
        self._add_case(scenario.file.removesuffix(".feature"), scenario.name, result.seconds, where, content)

    def finish(self) -> None:
        faults = run_faults(self._run)
        if faults and not self._elements["failure"] and not self._elements["error"]:
            # Without this, a CI server would show green beside an exit code that says otherwise.
            self._add_case("hubspec", "The run", 0, "", self._not_passed(Outcome.BROKEN, faults[0], faults))
        elif faults:
            self._file.append(f"<system-err>{_lines(faults)}</system-err>\n".encode())
        self._file.close()

    def _not_passed(self, outcome: Outcome, message: str, lines: list[str]) -> str:
        element = _ELEMENTS[outcome]
        self._elements[element] += 1
        return f'<{element} type="{outcome}" message="{_attribute(message)}">{_lines(lines)}</{element}>'

    def _add_case(self, group: str, name: str, seconds: float, where: str, content: str) -> None:
        self._cases += 1
        self._seconds += seconds
        names = f'classname="{_attribute(group.replace("/", "."))}" name="{_attribute(name)}"'
        self._file.append(f'<testcase {names} time="{seconds:.3f}" {where}>{content}</testcase>\n'.encode())
        self._file.update_head(self._head())

    def _head(self) -> bytes:
        seen = self._elements
        totals = (
            f'tests="{self._cases}" failures="{seen["failure"]}" errors="{seen["error"]}" '
            f'skipped="{seen["skipped"]}" time="{self._seconds:.3f}"'
        ).ljust(_TOTALS_WIDTH)
        return f'<?xml version="1.0" encoding="UTF-8"?>\n<testsuites {totals}>\n<testsuite {totals}'.encode()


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
    return html.escape(prose.visible("\n".join(filter(None, lines))), quote=False)


def _attribute(text: str) -> str:
    return html.escape(prose.visible(text)).replace("\n", "&#10;")
