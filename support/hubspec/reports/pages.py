"""The transcript page and the index of them: self-contained HTML without scripts."""

import functools
import json
import re
import time
from bisect import bisect
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import jinja2
from markupsafe import Markup, escape

from hubspec.conversation import AnyEvent, Kind, Message, ModelCall, ToolCall, Transcript
from hubspec.reports import prose
from hubspec.results import Attempt, Outcome, Run, ScenarioResult
from hubspec.results.record import run_faults, without_scenarios
from hubspec.text import markdown
from hubspec.text.folding import Span
from hubspec.text.limits import RENDERED_CHARACTERS
from hubspec.text.wording import count, duration

_TEMPLATES = Path(__file__).with_name("templates")
_AGENT_COLOURS = 6
"""How many colours the style sheet has for agents."""
_WORST_FIRST = (
    Outcome.FAILED,
    Outcome.BROKEN,
    Outcome.NOT_RUN,
    Outcome.KNOWN,
    Outcome.PASSED,
    Outcome.SKIPPED,
)


class Row(NamedTuple):
    event: AnyEvent
    look: str
    """Its classes in the style sheet."""
    channel: str
    """Set where the conversation moves to another channel."""


class Trial(NamedTuple):
    attempt: Attempt
    rows: list[Row]
    mark: "_Marker"
    is_open: bool


def transcript_page(result: ScenarioResult, run: Run) -> bytes:
    shown = prose.deciding_attempt(result) or result.attempts[0]
    trials = [
        Trial(attempt, _rows(attempt.transcript), _Marker(attempt), attempt is shown)
        for attempt in result.attempts
    ]
    already_shown = {"", *(problem.message for problem in shown.problems)}
    reason = "" if result.verdict.reason in already_shown else prose.headline(result)
    return _render("transcript.html", result=result, run=run, trials=trials, reason=reason)


def index_page(run: Run) -> bytes:
    results = sorted(
        run.scenarios,
        key=lambda result: (
            _WORST_FIRST.index(result.verdict.outcome),
            result.scenario.file,
            result.scenario.line,
        ),
    )
    facts = without_scenarios(run)
    return _render(
        "index.html", run=facts, results=results, counts=prose.counts_line(run), faults=run_faults(run)
    )


def _render(template: str, **values: object) -> bytes:
    return prose.visible(_environment().get_template(template).render(values)).encode()


def _rows(transcript: Transcript) -> list[Row]:
    """Model calls are shown apart, and a tool's result with its call."""
    several_channels = len({message.channel for message in transcript.messages}) > 1
    with_results = {
        each.id for each in transcript.events if isinstance(each, ToolCall) and each.result is not None
    }
    rows, channel = [], ""
    colours: dict[str, int] = {}
    for event in transcript.events:
        if isinstance(event, ModelCall) or (
            isinstance(event, Message) and event.kind is Kind.TOOL_RESULT and event.reply_to in with_results
        ):
            continue
        colour = colours.setdefault(event.agent, len(colours) % _AGENT_COLOURS) if event.agent else 0
        look, moved = f"agent v{colour}", False
        if isinstance(event, Message):
            look, moved = (
                f"{event.role} {event.kind} v{colour}",
                several_channels and event.channel != channel,
            )
            channel = event.channel
        rows.append(Row(event, look, channel if moved else ""))
    return rows


class _Marker:
    """Turns a text into HTML with an attempt's offending parts marked."""

    def __init__(self, attempt: Attempt) -> None:
        self._parts = {part for problem in attempt.problems for part in problem.offending if part.strip()}

    def __call__(self, text: str) -> Markup:
        return _mark(markdown.Piece(text, 0, len(text)), self._spans(text))

    def rendered(self, text: str) -> Markup | None:
        """None for a text that is shown as it was written."""
        if len(text) > RENDERED_CHARACTERS or markdown.is_plain(text):
            return None
        return Markup(markdown.to_html(text, functools.partial(_mark, spans=self._spans(text))))

    def _spans(self, text: str) -> list[Span]:
        """In order, and without overlaps."""
        found = sorted(each.span() for part in self._parts for each in re.finditer(re.escape(part), text))
        spans, position = [], 0
        for start, end in found:
            if end > position:
                spans.append((max(start, position), end))
                position = end
        return spans


def _mark(piece: markdown.Piece, spans: Sequence[Span]) -> Markup:
    text, parts, position = piece.text, [], 0
    touching = slice(
        bisect(spans, piece.start, key=lambda span: span[1]),
        bisect(spans, piece.end, key=lambda span: span[0]),
    )
    for first, last in spans[touching]:
        start, end = max(first - piece.start, 0), min(last, piece.end) - piece.start
        if start < end:
            parts += [escape(text[position:start]), Markup("<mark>%s</mark>") % text[start:end]]
            position = end
    return Markup().join([*parts, text[position:]])


def html_environment(templates: Path | Sequence[Path]) -> jinja2.Environment:
    """How every HTML page is rendered: text is escaped, and a misspelt name is an error."""
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(templates),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


@functools.cache
def _environment() -> jinja2.Environment:
    environment = html_environment(_TEMPLATES)
    pill = Markup('<span class="pill {0}">{0}</span>')
    environment.globals = {"pills": {outcome: pill.format(outcome) for outcome in Outcome}}
    environment.filters |= {
        "clock": lambda at: time.strftime("%H:%M:%S", time.localtime(at)),
        "date": lambda at: time.strftime("%Y-%m-%d %H:%M %Z", time.localtime(at)),
        "as_json": lambda value: json.dumps(value, ensure_ascii=False, default=repr),
        "counted": count,
        "duration": duration,
        "headline": prose.headline,
        "named": prose.attempt_name,
        "setting": prose.setting,
        "tally": prose.tally_line,
    }
    return environment
