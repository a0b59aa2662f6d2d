"""Allure's results folder: one result for each scenario, with its evidence attached.

The model and the writer are allure-behave's. Its listener is not used, because it loses scenarios under a
Rule, passes those whose hooks or clean-up fail, and sees only what happens in its own process.
"""

import json
import os
import re
import shutil
import time
from dataclasses import replace
from pathlib import Path

from allure_commons import model2
from allure_commons.logger import AllureFileLogger
from allure_commons.model2 import Status, StatusDetails, TestStepResult
from allure_commons.utils import uuid4

from hubspec.errors import BadInput
from hubspec.reports import prose
from hubspec.reports.allure.identity import digest, identify, parameters
from hubspec.reports.folder import ALLURE, ALLURE_PREFIX, ENVIRONMENT
from hubspec.results import Attachment, Attempt, Outcome, Problem, Run, ScenarioResult, StepResult, stored
from hubspec.results.record import UNFINISHED, raw_transcript, run_faults, unseen_faults, without_scenarios
from hubspec.text.escaping import visible
from hubspec.text.wording import count

# allure-behave takes a scenario's status from its steps. Ours is the verdict's, as in every other report.
_STATUSES = {
    Outcome.PASSED: Status.PASSED,
    Outcome.FAILED: Status.FAILED,
    Outcome.BROKEN: Status.BROKEN,
    Outcome.KNOWN: Status.SKIPPED,
    Outcome.SKIPPED: Status.SKIPPED,
    Outcome.NOT_RUN: Status.SKIPPED,
}
_RUN_RESULT = f"{ALLURE_PREFIX}run-result.json"
_USERS_GLOBALS = f"{ALLURE_PREFIX}added-{model2.GLOBALS_PATTERN}"


class AllureResults:
    def __init__(self, folder: Path, run: Run) -> None:
        self._run, self._facts = run, without_scenarios(run)
        self._results, self._files = folder / ALLURE, _AttachmentFiles(folder)
        self._folded: dict[tuple[str, Outcome], list[ScenarioResult]] = {}
        write_run_facts(self._results, environment(run), [])
        write_run_result(self._results, [UNFINISHED])

    def add(self, result: ScenarioResult) -> None:
        if _is_folded(result):
            self._folded.setdefault((result.scenario.part_of, result.verdict.outcome), []).append(result)
        else:
            self._write(result)

    def add_global(self, item: Attachment | Problem) -> None:
        """What belongs to the whole report, and to no scenario."""
        added, now = model2.Globals(), int(time.time() * 1000)
        if isinstance(item, Attachment):
            entry = self._files.attach(item)
            added.attachments.append(model2.GlobalAttachment(entry.name, entry.source, entry.type, now))
        else:
            message, trace = map(visible, (item.message, item.traceback))
            added.errors.append(model2.GlobalError(message=message, trace=trace, timestamp=now))
        added.file_pattern = _USERS_GLOBALS
        self._files.logger.report_globals(added)

    def _write(self, result: ScenarioResult) -> None:
        test = identify(result, self._facts.profile)
        started = min((attempt.started for attempt in result.attempts), default=time.time())
        ended = max((attempt.started + attempt.seconds for attempt in result.attempts), default=started)
        _finish(test, result.verdict.outcome, started, ended - started)
        test.uuid, test.statusDetails = uuid4(), _verdict_details(result, self._facts)
        test.statusDetails.flaky = _is_flaky(result.attempts)
        _add_attempts(test, result.attempts, self._files)
        if result.transcript:
            test.attachments = [
                self._files.share("Transcript", "text/html", result.transcript),
                *test.attachments,
                self._files.share("Raw transcript", "application/json", raw_transcript(result.transcript)),
            ]
        test.file_pattern = ALLURE_PREFIX + model2.TEST_CASE_PATTERN
        self._files.logger.report_result(test)

    def finish(self) -> None:
        for (scenario, outcome), rows in self._folded.items():
            name = f"{rows[0].scenario.name} -- {count(len(rows), 'more conversation')}"
            together = replace(
                rows[0].scenario, id=f"{scenario}[{outcome}]", name=name, row={}, row_source=""
            )
            self._write(ScenarioResult(together, rows[0].verdict))
        write_run_facts(self._results, environment(self._run), run_faults(self._run))
        write_run_result(self._results, unseen_faults(self._run))


def _is_folded(result: ScenarioResult) -> bool:
    """A recorded row that has kept only its verdict. A file for each of thousands would swamp Allure."""
    return result.scenario.is_recorded_row and not result.attempts


def write_run_result(results: Path, faults: list[str]) -> None:
    """One broken result if there are `faults`, since Allure counts only results for its share of passes."""
    (results / _RUN_RESULT).unlink(missing_ok=True)
    if faults:
        test = model2.TestResult(name=prose.THE_RUN, uuid=uuid4(), historyId=digest(prose.THE_RUN))
        test.statusDetails = StatusDetails(message=visible("\n".join(faults)))
        _finish(test, Outcome.BROKEN, time.time())
        test.file_pattern = _RUN_RESULT
        AllureFileLogger(results).report_result(test)


def write_run_facts(results: Path, facts: dict[str, str], faults: list[str]) -> None:
    """Write what belongs to no one scenario into the folder `results`."""
    (results / ENVIRONMENT).write_bytes(_properties(facts))
    if faults:
        errors = model2.Globals(errors=[model2.GlobalError(message=visible(each)) for each in faults])
        errors.file_pattern = model2.GLOBALS_PATTERN.format(prefix=f"{ALLURE_PREFIX}run")
        AllureFileLogger(results).report_globals(errors)


def copy_results(folder: Path, run: Run, results: Path, *, label: str = "") -> None:
    """Copy a run's results and attachments. With a `label`, they stay apart from those of other runs."""
    files = [file for file in (folder / ALLURE).glob("*-result.json") if file.name != _RUN_RESULT]
    if len(files) < (expected := sum(not _is_folded(result) for result in run.scenarios)):
        raise BadInput(
            f"{folder / ALLURE} holds {len(files)} of the run's {expected} results.",
            cure="Keep a run's folder whole when you copy it.",
        )
    for pattern in ("*-attachment.*", _USERS_GLOBALS.format(prefix="*")):
        for file in (folder / ALLURE).glob(pattern):
            shutil.copyfile(file, results / file.name)
    for file in files:
        try:
            test = json.loads(file.read_bytes())  # Allure would pass over a damaged one in silence
        except ValueError:
            raise BadInput(f"{file} is damaged: it is not valid JSON.") from None
        if label:
            test["titlePath"] = [label, *test.get("titlePath", [])]
        if label and label != run.profile:
            test["parameters"] = [*test.get("parameters", []), {"name": "run", "value": label}]
            test["historyId"] = digest(test.get("historyId", ""), label)
        (results / file.name).write_bytes(stored.compact(test))


def environment(run: Run) -> dict[str, str]:
    run = without_scenarios(run)
    facts = {label.lower(): value for label, value in prose.setting(run).items()}
    if run.caveats:
        facts["caveats"] = " ".join(run.caveats)
    return {**facts, "run": run.id, **{name: v for name, v in run.tested.items() if name not in facts}}


def _properties(facts: dict[str, str]) -> bytes:
    """`facts` as a Java properties file."""

    def escape(text: str) -> str:
        line = visible(text).replace("\\", "\\\\").replace("\n", " ")
        return re.sub(r"[^\x00-\x7f]+", lambda found: _utf16_escapes(found[0]), line)

    lines = (re.sub(r"([\s=:#!])", r"\\\1", escape(name)) + f"={escape(v)}\n" for name, v in facts.items())
    return "".join(lines).encode()


def _utf16_escapes(text: str) -> str:
    return "".join(f"\\u{unit}" for unit in text.encode("utf-16-be").hex(" ", 2).split())


class _AttachmentFiles:
    """Writes into the results folder of the run in `folder`."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.logger = AllureFileLogger(folder / ALLURE)

    def attach(self, attachment: Attachment) -> model2.Attachment:
        entry = _entry(attachment.name, attachment.media_type, attachment.extension)
        self.logger.report_attached_data(attachment.content, entry.source)
        return entry

    def attach_text(self, name: str, text: str) -> model2.Attachment:
        return self.attach(Attachment(name, "text/plain", "txt", visible(text).encode()))

    def share(self, name: str, media_type: str, file: str) -> model2.Attachment:
        """Attach a file of the run's folder, without a second copy where the disk allows."""
        entry = _entry(name, media_type, file.rpartition(".")[2])
        try:
            os.link(self._folder / file, self._folder / ALLURE / entry.source)
        except OSError:
            self.logger.report_attached_file(self._folder / file, entry.source)
        return entry


def _entry(name: str, media_type: str, extension: str) -> model2.Attachment:
    extension = extension.lstrip(".")
    plain = extension.isascii() and extension.replace(".", "").isalnum() and len(extension) < 20
    source = model2.ATTACHMENT_PATTERN.format(prefix=uuid4(), ext=extension if plain else "attach")
    return model2.Attachment(visible(name), ALLURE_PREFIX + source, visible(media_type))


def _finish(item: model2.ExecutableItem, outcome: Outcome, started: float = 0, seconds: float = 0) -> None:
    item.status, item.stage = _STATUSES[outcome], "finished"
    if started:
        item.start, item.stop = int(started * 1000), int((started + seconds) * 1000)


def _verdict_details(result: ScenarioResult, run: Run) -> StatusDetails:
    if result.verdict.outcome is Outcome.PASSED:
        return StatusDetails(message=visible(result.verdict.reason))
    lines = [*prose.explanation(result), f"Run again: {prose.rerun_command(result.scenario, run)}"]
    return StatusDetails(message=visible(prose.headline(result)), trace=visible("\n".join(lines)))


def _is_flaky(attempts: list[Attempt]) -> bool:
    """Whether the same steps both passed and failed. Rows that count together differ in their labels."""
    seen = {(attempt.label, attempt.outcome) for attempt in attempts}
    return any((label, Outcome.PASSED) in seen for label, outcome in seen if outcome is Outcome.FAILED)


def _add_attempts(test: model2.TestResult, attempts: list[Attempt], files: _AttachmentFiles) -> None:
    """Each of several trials becomes a step that holds its own steps and attachments."""
    for number, attempt in enumerate(attempts, 1):
        holder = test
        if len(attempts) > 1:
            name = visible(prose.attempt_name(attempt, number))
            holder = TestStepResult(name=name, parameters=parameters(attempt.allure.parameters))
            _finish(holder, attempt.outcome, attempt.started, attempt.seconds)
            test.steps.append(holder)
        holder.steps, holder.attachments = _steps(attempt, files), _evidence(attempt, files)


def _steps(attempt: Attempt, files: _AttachmentFiles) -> list[TestStepResult]:
    steps, problems = [], list(attempt.problems)
    for step in attempt.steps:
        steps.append(_step(step, files))
        if step.outcome in (Outcome.FAILED, Outcome.BROKEN):
            own = next((problem for problem in problems if problem.where == _title(step)), None)
            if own:
                problems.remove(own)
                steps[-1].statusDetails = _problem_details(own)
    # What remains happened in a hook, in set-up or in clean-up.
    outcome = attempt.outcome if len(problems) == len(attempt.problems) else Outcome.BROKEN
    for problem in problems:
        steps.append(TestStepResult(visible(problem.where), statusDetails=_problem_details(problem)))
        _finish(steps[-1], outcome)
    return steps


def _step(step: StepResult, files: _AttachmentFiles) -> TestStepResult:
    argument = [files.attach_text("Doc string or table", step.argument)] if step.argument else []
    item = TestStepResult(
        name=visible(_title(step)),
        parameters=parameters(step.parameters),
        steps=[_step(inner, files) for inner in step.steps],
        attachments=[*argument, *map(files.attach, step.attachments)],
    )
    _finish(item, step.outcome, step.started, step.seconds)
    return item


def _title(step: StepResult) -> str:
    return f"{step.keyword} {step.text}".strip()


def _problem_details(problem: Problem) -> StatusDetails:
    message = "\n".join(filter(None, [problem.message, *prose.indent(problem.details), problem.cure]))
    trace = "\n".join([*problem.diagnosis, problem.traceback]).strip()
    return StatusDetails(message=visible(message), trace=visible(trace))


def _evidence(attempt: Attempt, files: _AttachmentFiles) -> list[model2.Attachment]:
    transcript = attempt.transcript
    texts = [
        *(("Plan", prose.plan_text(each)) for each in transcript.collaborations if each.plan or each.tasks),
        *((f"Delivered: {path}", text) for path, text in transcript.files.items()),
        *((f"Saved: {name}", text) for name, text in transcript.artifacts.items()),
        *([("Output", attempt.output)] if attempt.output else []),
    ]
    return [*(files.attach_text(*each) for each in texts), *map(files.attach, attempt.attachments)]
