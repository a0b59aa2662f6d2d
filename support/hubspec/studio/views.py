"""The events of a run, as the page shows them: one card for each scenario."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hubspec.conversation import Message, Role, Transcript, story
from hubspec.reports import prose
from hubspec.results import Outcome, Run, ScenarioInfo, ScenarioResult, StepResult
from hubspec.results.record import exit_code, read_transcripts, run_faults

View = dict[str, Any]

_SHOWN_CHARACTERS = 20_000


def from_own_code(lines: Sequence[str], root: Path) -> list[str]:
    """A traceback means something to its author from the first line of their own code."""
    own = re.compile(rf'File "(?:{re.escape(str(root))}.)?(?:steps.|environment\.py)')
    return list(lines[next((n for n, line in enumerate(lines) if own.search(line)), 0) :])


def of_run(run: Run) -> View:
    return {"setting": prose.setting(run), "caveats": run.caveats, "planned": run.planned}


def of_ending(run: Run) -> View:
    """A run passes here exactly when behave's exit code says so."""
    return {
        **of_run(run),
        "passed": exit_code(run) == 0,
        "counts": prose.counts_line(run),
        "faults": run_faults(run),
    }


def of_scenario(scenario: ScenarioInfo) -> View:
    row = ", ".join(f"{column}: {value}" for column, value in scenario.row.items())
    return {"id": scenario.id, "name": scenario.name, "line": scenario.line, "row": row}


def of_steps(steps: list[StepResult], *, running: int | None = None) -> list[View]:
    return [
        {
            "keyword": step.keyword,
            "text": prose.visible(step.text),
            "line": step.line,
            "outcome": "running" if index == running else step.outcome,
        }
        for index, step in enumerate(steps)
    ]


def of_message(message: Message) -> View:
    text = prose.visible(message.text[:_SHOWN_CHARACTERS])
    return {
        "speaker": prose.visible(message.speaker),
        "role": message.role,
        "kind": message.kind,
        "text": text + "… (the transcript has the rest)" * (len(message.text) > _SHOWN_CHARACTERS),
        "tools": [call.name for call in message.tool_calls],
    }


def of_conversation(transcript: Transcript) -> list[View]:
    """A call, a hand-over or a request for approval is one line. The transcript's page has the rest."""

    def view(event: story.Told) -> View:
        if isinstance(event, Message):
            return of_message(event)
        return {"role": Role.AGENT, "kind": "act", "text": prose.visible(story.in_words(event)), "tools": []}

    told = story.told(transcript)
    return [view(each) | {"speaker": prose.visible(story.who(each, transcript))} for each in told]


def of_result(result: ScenarioResult, folder: Path) -> View:
    """Of several trials or rows, the one that best explains the verdict is shown."""
    verdict = result.verdict
    view: View = {"outcome": verdict.outcome, "reason": verdict.reason, "tally": prose.tally_line(result)}
    if not result.attempts:
        return view
    passed = (each for each in result.attempts if each.outcome is Outcome.PASSED)
    attempt = prose.deciding_attempt(result) or next(passed, result.attempts[0])
    index = result.attempts.index(attempt)
    if any(problem.message == verdict.reason for problem in attempt.problems):
        view["reason"] = ""
    return view | {
        "attempt": prose.attempt_name(attempt, index + 1) if len(result.attempts) > 1 else "",
        "steps": of_steps(attempt.steps),
        "problems": attempt.problems,
        "messages": of_conversation(read_transcripts(folder, result)[index]),
        "transcript": result.transcript,
    }
