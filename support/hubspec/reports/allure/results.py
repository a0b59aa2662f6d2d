"""Allure's results folder: one result for each scenario, with its evidence attached.

The shape is allure-behave's. The outcome is the verdict's, because allure-behave loses scenarios under a
Rule, passes those whose hooks or clean-up fail, and takes scenarios of equal names for retries of one.
"""

import hashlib
import html
import json
import os
import re
import shutil
import time
from pathlib import Path
from typing import Any

from hubspec.errors import BadInput
from hubspec.reports import prose
from hubspec.reports.allure.labels import labels_and_links
from hubspec.reports.folder import ALLURE, ALLURE_PREFIX, ENVIRONMENT
from hubspec.results import Attachment, Attempt, Outcome, Problem, Run, ScenarioResult, StepResult, stored
from hubspec.results.record import raw_transcript, run_faults, without_scenarios

Json = dict[str, Any]

_FAULTS = f"{ALLURE_PREFIX}run-globals.json"
_STATUSES = {
    Outcome.PASSED: "passed",
    Outcome.FAILED: "failed",
    Outcome.BROKEN: "broken",
    Outcome.KNOWN: "skipped",
    Outcome.SKIPPED: "skipped",
    Outcome.NOT_RUN: "skipped",
}


class AllureResults:
    def __init__(self, folder: Path, run: Run) -> None:
        self._folder, self._run, self._facts = folder, run, without_scenarios(run)
        (folder / ALLURE).mkdir(parents=True, exist_ok=True)
        write_run_facts(folder / ALLURE, environment(run), [])

    def add(self, result: ScenarioResult) -> None:
        uuid = os.urandom(16).hex()
        files = _Files(str(self._folder), uuid)
        started = min((attempt.started for attempt in result.attempts), default=time.time())
        ended = max((attempt.started + attempt.seconds for attempt in result.attempts), default=started)
        body = _body(result.attempts, files)
        if result.transcript:
            body["attachments"] = [
                files.share("Transcript", "text/html", result.transcript),
                *body["attachments"],
                files.share("Raw transcript", "application/json", raw_transcript(result.transcript)),
            ]
        test = {
            "uuid": uuid,
            **_identity(result, self._facts),
            **_progress(result.verdict.outcome, started, ended - started),
            "statusDetails": _verdict_details(result, self._facts),
            **body,
        }
        files.write("result.json", stored.readable(test, indent=None))

    def finish(self) -> None:
        write_run_facts(self._folder / ALLURE, environment(self._run), run_faults(self._run))


def write_run_facts(results: Path, facts: dict[str, str], faults: list[str]) -> None:
    """Write what belongs to no one scenario into the folder `results`."""
    (results / ENVIRONMENT).write_bytes(_properties(facts))
    if faults:
        errors = [{"message": prose.visible(fault)} for fault in faults]
        (results / _FAULTS).write_bytes(stored.readable({"errors": errors, "attachments": []}))


def copy_results(folder: Path, run: Run, results: Path, *, label: str = "") -> None:
    """Copy a run's results and attachments. With a `label`, they stay apart from those of other runs."""
    files = [*(folder / ALLURE).glob("*-result.json")]
    if len(files) < len(run.scenarios):
        raise BadInput(
            f"{folder / ALLURE} holds {len(files)} of the run's {len(run.scenarios)} results.",
            cure="Keep a run's folder whole when you copy it.",
        )
    for file in (folder / ALLURE).glob("*-attachment.*"):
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
        (results / file.name).write_bytes(stored.readable(test, indent=None))


def digest(*parts: str) -> str:
    return hashlib.md5("\0".join(parts).encode(errors="replace"), usedforsecurity=False).hexdigest()


def environment(run: Run) -> dict[str, str]:
    run = without_scenarios(run)
    facts = {label.lower(): value for label, value in prose.setting(run).items()}
    if run.caveats:
        facts["caveats"] = " ".join(run.caveats)
    return {**facts, "run": run.id, **{name: v for name, v in run.tested.items() if name not in facts}}


def _properties(facts: dict[str, str]) -> bytes:
    """`facts` as a Java properties file."""

    def escape(text: str) -> str:
        line = prose.visible(text).replace("\\", "\\\\").replace("\n", " ")
        return re.sub(r"[^\x00-\x7f]+", lambda found: _utf16_escapes(found[0]), line)

    lines = (re.sub(r"([\s=:#!])", r"\\\1", escape(name)) + f"={escape(v)}\n" for name, v in facts.items())
    return "".join(lines).encode()


def _utf16_escapes(text: str) -> str:
    return "".join(f"\\u{unit}" for unit in text.encode("utf-16-be").hex(" ", 2).split())


class _Files:
    """Writes the files of one result. Paths are text here, as pathlib would double the cost."""

    def __init__(self, folder: str, uuid: str) -> None:
        self._folder, self._stem = folder, f"{ALLURE_PREFIX}{uuid}"
        self._attached = 0

    def write(self, ending: str, content: bytes) -> None:
        with open(f"{self._folder}/{ALLURE}/{self._stem}-{ending}", "wb") as file:  # noqa: PTH123
            file.write(content)

    def attach(self, attachment: Attachment) -> Json:
        ending = self._next(attachment.extension)
        self.write(ending, attachment.content)
        return self._entry(attachment.name, attachment.media_type, ending)

    def attach_text(self, name: str, text: str) -> Json:
        return self.attach(Attachment(name, "text/plain", "txt", prose.visible(text).encode()))

    def share(self, name: str, media_type: str, file: str) -> Json:
        """Attach a file of the run's folder, without a second copy where the disk allows."""
        source, ending = f"{self._folder}/{file}", self._next(file.rpartition(".")[2])
        try:
            os.link(source, f"{self._folder}/{ALLURE}/{self._stem}-{ending}")
        except OSError:
            self.write(ending, Path(source).read_bytes())
        return self._entry(name, media_type, ending)

    def _next(self, extension: str) -> str:
        self._attached += 1
        extension = extension.lstrip(".")
        plain = extension.isascii() and extension.replace(".", "").isalnum() and len(extension) < 20
        return f"{self._attached}-attachment.{extension if plain else 'attach'}"

    def _entry(self, name: str, media_type: str, ending: str) -> Json:
        return {"name": prose.visible(name), "type": media_type, "source": f"{self._stem}-{ending}"}


def _identity(result: ScenarioResult, run: Run) -> Json:
    scenario = result.scenario
    labels, links = labels_and_links(scenario.tags)
    title_path = [*scenario.file.split("/")[:-1], scenario.feature or scenario.file]
    own = {"feature": scenario.feature, "story": scenario.rule, "framework": "behave", "language": "python"}
    parameters = [*scenario.row.items(), ("profile", run.profile)]
    identity = {
        "name": prose.visible(scenario.name or scenario.location),
        "fullName": scenario.id,
        "titlePath": [*title_path, scenario.rule] if scenario.rule else title_path,
        "testCaseId": digest(scenario.id),
        "historyId": digest(scenario.id, run.profile),
        "parameters": [{"name": name, "value": prose.visible(value)} for name, value in parameters],
        "labels": [*labels, *({"name": name, "value": value} for name, value in own.items() if value)],
        "links": links,
    }
    if description := "\n".join(filter(None, [scenario.description, prose.tally_line(result)])):
        # Allure would read the plain description as Markdown.
        as_html = html.escape(prose.visible(description)).replace("\n", "<br>")
        identity |= {"description": description, "descriptionHtml": f"<p>{as_html}</p>"}
    return identity


def _progress(outcome: Outcome, started: float, seconds: float) -> Json:
    times = {"start": int(started * 1000), "stop": int((started + seconds) * 1000)} if started else {}
    return {"status": _STATUSES[outcome], "stage": "finished", **times}


def _verdict_details(result: ScenarioResult, run: Run) -> Json:
    if result.verdict.outcome is Outcome.PASSED:
        return {"message": prose.visible(result.verdict.reason)} if result.verdict.reason else {}
    lines = [*prose.explanation(result), f"Run again: {prose.rerun_command(result.scenario, run)}"]
    return {"message": prose.visible(prose.headline(result)), "trace": prose.visible("\n".join(lines))}


def _body(attempts: list[Attempt], files: _Files) -> Json:
    """The steps and attachments of a scenario. Each of several trials becomes a step that holds its own."""
    if len(attempts) == 1:
        return _attempt(attempts[0], files)
    trials = [
        {
            "name": prose.visible(prose.attempt_name(attempt, number)),
            **_progress(attempt.outcome, attempt.started, attempt.seconds),
            **_attempt(attempt, files),
        }
        for number, attempt in enumerate(attempts, 1)
    ]
    return {"steps": trials, "attachments": []}


def _attempt(attempt: Attempt, files: _Files) -> Json:
    steps, problems = [], list(attempt.problems)
    for step in attempt.steps:
        steps.append(_step(step, files))
        if step.outcome in (Outcome.FAILED, Outcome.BROKEN):
            own = next((problem for problem in problems if problem.where == _title(step)), None)
            if own:
                problems.remove(own)
                steps[-1]["statusDetails"] = _problem_details(own)
    # What remains happened in a hook, in set-up or in clean-up.
    status = _STATUSES[attempt.outcome if len(problems) == len(attempt.problems) else Outcome.BROKEN]
    steps += [
        {"name": prose.visible(problem.where), "status": status, "statusDetails": _problem_details(problem)}
        for problem in problems
    ]
    return {"steps": steps, "attachments": _evidence(attempt, files)}


def _step(step: StepResult, files: _Files) -> Json:
    attachments = [files.attach_text("Doc string or table", step.argument)] if step.argument else []
    return {
        "name": prose.visible(_title(step)),
        **_progress(step.outcome, step.started, step.seconds),
        "steps": [_step(inner, files) for inner in step.steps],
        "attachments": attachments + [files.attach(attachment) for attachment in step.attachments],
    }


def _title(step: StepResult) -> str:
    return f"{step.keyword} {step.text}".strip()


def _problem_details(problem: Problem) -> Json:
    message = "\n".join(filter(None, [problem.message, *prose.indent(problem.details), problem.cure]))
    trace = "\n".join([*problem.diagnosis, problem.traceback]).strip()
    return {"message": prose.visible(message), "trace": prose.visible(trace)}


def _evidence(attempt: Attempt, files: _Files) -> list[Json]:
    transcript = attempt.transcript
    texts = [
        *(("Plan", prose.plan_text(each)) for each in transcript.collaborations if each.plan or each.tasks),
        *((f"Delivered: {path}", text) for path, text in transcript.files.items()),
        *((f"Saved: {name}", text) for name, text in transcript.artifacts.items()),
        *([("Output", attempt.output)] if attempt.output else []),
    ]
    return [*(files.attach_text(*each) for each in texts), *map(files.attach, attempt.attachments)]
