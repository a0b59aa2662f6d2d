"""The events of a run, as the page shows them: one card for each scenario."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from html.parser import HTMLParser
from pathlib import Path
from typing import Any

from hubspec.compare import views as compared
from hubspec.compare.comparison import Comparison, ScenarioChange, Side
from hubspec.compare.replies import Exchange, exchanges
from hubspec.conversation import Approval, Handover, Message, Role, ToolCall, Transcript, story
from hubspec.reports import prose
from hubspec.reports.highlighting import Marker
from hubspec.results import Outcome, Problem, Run, ScenarioInfo, ScenarioResult, StepResult
from hubspec.results.record import exit_code, read_transcripts, run_faults
from hubspec.runner.recheck import source_of
from hubspec.text.escaping import visible
from hubspec.text.wording import shorten

View = dict[str, Any]

_SHOWN_CHARACTERS = 20_000
_CHANGES_SHOWN = 100


def from_own_code(lines: Sequence[str], root: Path) -> list[str]:
    """A traceback means something to its author from the first line of their own code."""
    own = re.compile(rf'File "(?:{re.escape(str(root))}.)?(?:steps.|environment\.py)')
    return list(lines[next((n for n, line in enumerate(lines) if own.search(line)), 0) :])


def of_run(run: Run) -> View:
    return {
        "setting": prose.setting(run),
        "started": run.started,
        "caveats": run.caveats,
        "planned": run.planned,
        "is_recheck": bool(source_of(run)),
    }


def of_ending(run: Run) -> View:
    """A run passes here exactly when behave's exit code says so."""
    return {
        **of_run(run),
        "passed": exit_code(run) == 0,
        "has_pass": any(each.verdict.outcome is Outcome.PASSED for each in run.scenarios),
        "counts": prose.counts_line(run),
        "faults": run_faults(run),
    }


def of_scenario(scenario: ScenarioInfo) -> View:
    return {
        "id": scenario.id,
        "name": scenario.name,
        "file": scenario.file.removeprefix("features/"),
        "line": scenario.line,
        "row": prose.row_line(scenario),
    }


def of_steps(steps: list[StepResult], *, running: int | None = None) -> list[View]:
    return [
        {
            "keyword": step.keyword,
            "text": visible(step.text),
            "line": step.line,
            "outcome": "running" if index == running else step.outcome,
        }
        for index, step in enumerate(steps)
    ]


class _Tree(HTMLParser):
    """The reports' HTML as lists of a tag and its children, since the page never takes HTML."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self.root: list[Any] = ["div"]
        self._open = [self.root]
        self.feed(html)
        self.close()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        element: list[Any] = [tag, {name: value for name, value in attrs if name in ("start", "title")}]
        self._open[-1].append(element)
        if tag not in ("br", "hr"):
            self._open.append(element)

    def handle_endtag(self, tag: str) -> None:
        if self._open[-1][0] == tag:
            self._open.pop()

    def handle_data(self, data: str) -> None:
        self._open[-1].append(visible(data))


def of_message(message: Message, problems: Sequence[Problem] = ()) -> View:
    """`marked` is its raw text and `rendered` its Markdown, if it has any, both with the offending parts."""
    text = message.text[:_SHOWN_CHARACTERS]
    text += "… (the transcript has the rest)" * (len(message.text) > _SHOWN_CHARACTERS)
    mark = Marker(() if message.role is Role.USER else problems, message)
    rendered = mark.rendered(text) if message.role is Role.AGENT else None
    return {
        "speaker": visible(message.speaker),
        "role": message.role,
        "kind": message.kind,
        "text": visible(text),
        "marked": _Tree(mark(text)).root,
        "rendered": rendered and _Tree(rendered).root,
        "tools": [call.name for call in message.tool_calls],
    }


def of_conversation(
    transcript: Transcript, problems: Sequence[Problem] = (), *, turn: int | None = None
) -> list[View]:
    """A call, a hand-over or a request for approval is told in short. The transcript's page has the rest."""

    def view(event: story.Told) -> View:
        if isinstance(event, Message):
            return of_message(event, problems)
        text = visible(_in_plain_words(event))
        marked = _Tree(Marker(problems)(text)).root
        return {"role": Role.AGENT, "kind": "act", "text": text, "marked": marked, "tools": []}

    told = (each for each in story.told(transcript) if turn in (None, each.turn))
    return [view(each) | {"speaker": visible(story.who(each, transcript))} for each in told]


def _in_plain_words(act: ToolCall | Handover | Approval) -> str:
    if not isinstance(act, ToolCall):
        words = story.in_words(act)[1:-1]
        return words[0].upper() + words[1:]
    given = ", ".join(
        f"{name}: {json.dumps(value, ensure_ascii=False, default=repr)}"
        for name, value in (act.arguments or {}).items()
    )
    state = story.STATES[act.state] + f", {story.ONLY_THE_STAND_IN}" * story.only_the_stand_in_saw(act)
    lines = (
        f'Calls the tool "{act.name}" ({state})',
        given and f"With {shorten(given, 80)}",
        act.result and f"Result: {shorten(act.result, 80)}",
    )
    return "\n".join(filter(None, lines))


def of_result(result: ScenarioResult, folder: Path) -> View:
    """Of several trials or rows, the one that best explains the verdict is shown."""
    verdict = result.verdict
    view: View = {"outcome": verdict.outcome, "reason": verdict.reason, "tally": prose.tally_line(result)}
    view["headline"] = visible(shorten(prose.headline(result), 200))
    if not result.attempts:
        return view
    attempt = result.attempts[index := prose.shown_attempt(result)]
    if any(problem.message == verdict.reason for problem in attempt.problems):
        view["reason"] = ""
    return view | {
        "attempt": prose.attempt_name(attempt, index + 1) if len(result.attempts) > 1 else "",
        "steps": of_steps(attempt.steps),
        "problems": attempt.problems,
        "messages": of_conversation(read_transcripts(folder, result)[index], attempt.problems),
        "transcript": result.transcript,
    }


def of_comparison(comparison: Comparison, before: Path, after: Path) -> View:
    """The scenarios whose result or steps changed, and apart from them those in which only a reply did."""
    both = [each for each in comparison.changes if each.before and each.after]
    both.sort(key=lambda each: not each.is_news)
    news, reworded = [], []
    for change in both[:_CHANGES_SHOWN]:
        pair = exchanges(change, before, after)
        if change.is_news:
            edit = change.edit and change.edit._asdict()
            news.append(_of_change(change, pair) | {"change": change.change, "why": change.why, "edit": edit})
        elif pair and pair[0].words_of(Role.AGENT) != pair[1].words_of(Role.AGENT):
            reworded.append(_of_change(change, pair))
    counts = Counter(each.change for each in both if each.is_news)
    return {
        "since": comparison.before.started,
        "headline": compared.counts_line(counts),
        "differs": sorted({each.thing for each in comparison.differences} - {"scenarios"}),
        "settle": compared.how_to_settle(comparison),
        "news": news,
        "reworded": reworded,
        "left_out": len(both[_CHANGES_SHOWN:]),
        "not_compared": len(comparison.changes) - len(both),
    }


def _of_change(change: ScenarioChange, pair: tuple[Exchange, Exchange] | None) -> View:
    def of_side(side: Side, said: Exchange | None) -> View:
        return {
            "outcome": side.result.verdict.outcome,
            "headline": visible(shorten(prose.headline(side.result), 200)),
            "messages": of_conversation(said.transcript, said.problems, turn=said.turn) if said else [],
        }

    sides = zip(("before", "after"), (change.before, change.after), pair or (None, None), strict=True)
    return {"scenario": of_scenario(change.scenario)} | {
        name: of_side(side, said) for name, side, said in sides if side
    }
