"""Results in words, the same in every report."""

from collections.abc import Iterable

from hubspec.conversation import Collaboration, Tokens
from hubspec.processes.shell import typed
from hubspec.results import Attempt, Outcome, Problem, Run, ScenarioInfo, ScenarioResult
from hubspec.results.mean_pass_k import mean_pass_k, repeated
from hubspec.results.record import outcomes
from hubspec.text.wording import shorten

THE_RUN = "The run"
"""The name of the extra result that stands for the faults of a run."""

_SHOWN_K = (2, 3, 4, 5, 10)
_OPENINGS = {Outcome.KNOWN: "Known failure", Outcome.SKIPPED: "Skipped", Outcome.NOT_RUN: "Not run"}


def indent(lines: Iterable[str], by: int = 2) -> list[str]:
    """Indent every line, also within a text of several, so that a reply cannot pass for our own output."""
    return [" " * by + part for line in lines for part in line.rstrip("\n").split("\n")]


def deciding_attempt(result: ScenarioResult) -> Attempt | None:
    """The attempt that best explains a verdict other than a pass."""
    if result.verdict.outcome is Outcome.PASSED:
        return None
    with_problems = [attempt for attempt in result.attempts if attempt.problems]
    alike = (attempt for attempt in with_problems if attempt.outcome is result.verdict.outcome)
    return next(alike, with_problems[0] if with_problems else None)


def shown_attempt(result: ScenarioResult) -> int:
    """The index of the trial or row that stands for all of them. There must be one."""
    passed = (each for each in result.attempts if each.outcome is Outcome.PASSED)
    shown = deciding_attempt(result) or next(passed, result.attempts[0])
    return next(index for index, each in enumerate(result.attempts) if each is shown)


def row_line(scenario: ScenarioInfo) -> str:
    """Where a row is written, and its values. Empty for any other scenario."""
    values = ", ".join(f"{column}: {shorten(value, 120)}" for column, value in scenario.row.items())
    return values and f"{scenario.row_source or f'Line {scenario.line}'} · {shorten(values, 240)}"


def headline(result: ScenarioResult) -> str:
    """The verdict's reason, fit to stand alone. Empty for a plain pass."""
    verdict, attempt = result.verdict, deciding_attempt(result)
    reason = verdict.reason
    if attempt and reason in ("", attempt.problems[0].message):
        problem = attempt.problems[0]
        # A message that ends in a colon is incomplete without its first detail.
        reason = (
            " ".join([problem.message, *problem.details[:1]])
            if problem.message.endswith(":")
            else problem.message
        )
    opening = _OPENINGS.get(verdict.outcome)
    if opening is None or reason.startswith(opening):
        return reason
    return f"{opening}: {reason}" if reason else opening


def problem_lines(problem: Problem) -> list[str]:
    """What was expected, what came instead, what to try, and the evidence."""
    lines = [*indent([problem.message], 0), *indent(problem.details)]
    return lines + indent(filter(None, (problem.cure, *problem.diagnosis, problem.traceback)), 0)


def explanation(result: ScenarioResult) -> list[str]:
    """Why the verdict is what it is: its reason, the trials, and each problem under its step."""
    attempt, verdict = deciding_attempt(result), result.verdict
    problems = attempt.problems if attempt else []
    lines = []
    if verdict.reason and not any(problem.message == verdict.reason for problem in problems):
        lines += indent([verdict.reason], 0)
    if verdict.tally:
        lines.append(tally_line(result))
    if attempt and len(result.attempts) > 1:
        number = next(n for n, each in enumerate(result.attempts, 1) if each is attempt)
        lines.append(f"{attempt_name(attempt, number)}:")
    for problem in problems:
        lines += [problem.where, *indent(problem_lines(problem))]
    return lines


def attempt_name(attempt: Attempt, number: int) -> str:
    return attempt.label or f"Trial {number}"


def tally_line(result: ScenarioResult) -> str:
    """Empty unless the scenario was repeated, or its rows count together."""
    tally = result.verdict.tally
    if tally is None:
        return ""
    counted = "rows" if any(attempt.label for attempt in result.attempts) else "trials"
    low, high = tally.interval
    chances = "".join(f"; pass^{k} {tally.pass_k[k]:.0%}" for k in _SHOWN_K if k in tally.pass_k)
    return f"{tally.passed}/{tally.trials} {counted} passed; 95% interval {low:.0%} to {high:.0%}{chances}"


def mean_line(run: Run) -> str:
    """Empty unless several scenarios have trials."""
    tallies = list(repeated(run.scenarios).values())
    if len(tallies) < 2:
        return ""
    means = ", ".join(f"pass^{k} {mean:.1%}" for k, mean in mean_pass_k(tallies).items())
    return f"Mean over {len(tallies)} scenarios with trials: {means}"


def rerun_command(scenario: ScenarioInfo, run: Run) -> str:
    keep = [] if any(option.startswith("keep=") for option in run.rerun_options) else ["-D", "keep=1"]
    return typed(["behave", scenario.location, *run.rerun_options, *keep])


def counts_line(run: Run) -> str:
    counts = outcomes(run)
    return ", ".join(f"{counts[outcome]} {outcome}" for outcome in Outcome if counts[outcome]) or "0 passed"


def setting(run: Run) -> dict[str, str]:
    """The profile, target, model, seed and shard, by their labels in a report."""
    facts = {"Profile": run.profile, "Target": run.target, "Model": run.model}
    if run.workers:
        facts["Workers"] = run.workers
    if run.seed is not None:
        facts["Seed"] = str(run.seed)
    if run.shard:
        facts["Shard"] = f"{run.shard.index}/{run.shard.of}"
    return facts


def tokens(counted: Tokens) -> str:
    return f"{counted.prompt:,} tokens in, {counted.answer:,} out"


def plan_text(collaboration: Collaboration) -> str:
    lines = [f"Goal: {collaboration.goal}", f"Phase: {collaboration.phase}", ""]
    for task in collaboration.tasks:
        after = f"; after {', '.join(map(str, task.after))}" if task.after else ""
        lines.append(f"{task.number}. {task.title} ({task.owner or 'no owner'}; {task.status}{after})")
    if collaboration.plan:
        lines += ["", f"As written (version {collaboration.plan_version}):", "", collaboration.plan]
    return "\n".join(lines)
