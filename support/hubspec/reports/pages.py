"""The transcript page and the index of them: self-contained HTML without scripts."""

import functools
import json
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from pickle import UnpicklingError
from typing import NamedTuple, Self

import jinja2
from jinja2.bccache import Bucket
from markupsafe import Markup

from hubspec.checks import fields
from hubspec.conversation import story
from hubspec.processes.places import cache_folder
from hubspec.reports import prose
from hubspec.reports.highlighting import Marker
from hubspec.reports.recorded_rows import FirstRows, counted
from hubspec.reports.transcript_layout import Layout
from hubspec.results import Attempt, Outcome, Run, ScenarioResult
from hubspec.results.record import run_faults, without_scenarios
from hubspec.secrets import mask
from hubspec.text.escaping import visible
from hubspec.text.wording import count, duration, elapsed

_TEMPLATES = Path(__file__).with_name("templates")
ROWS_LISTED = 100
"""Of one scenario's recorded rows that share an outcome."""
_WORST_FIRST = (
    Outcome.FAILED,
    Outcome.BROKEN,
    Outcome.NOT_RUN,
    Outcome.KNOWN,
    Outcome.PASSED,
    Outcome.SKIPPED,
)


class Trial(NamedTuple):
    attempt: Attempt
    layout: Layout
    mark: Marker
    is_open: bool


def transcript_page(result: ScenarioResult, run: Run) -> bytes:
    shown = prose.deciding_attempt(result) or result.attempts[0]
    trials = [
        Trial(attempt, Layout(attempt.transcript), Marker(attempt.problems), attempt is shown)
        for attempt in result.attempts
    ]
    already_shown = {"", *(problem.message for problem in shown.problems)}
    reason = "" if result.verdict.reason in already_shown else prose.headline(result)
    return _render("transcript.html", result=result, run=run, trials=trials, reason=reason)


def index_page(run: Run) -> bytes:
    first = FirstRows(ROWS_LISTED)
    results = sorted(
        filter(first, run.scenarios),
        key=lambda result: (
            _WORST_FIRST.index(result.verdict.outcome),
            result.scenario.file,
            result.scenario.line,
        ),
    )
    facts = without_scenarios(run)
    return _render(
        "index.html",
        run=facts,
        results=results,
        recorded=counted(run.scenarios),
        left_out=first.left_out(*Outcome),
        mean=prose.mean_line(run),
        counts=prose.counts_line(run),
        faults=run_faults(run),
    )


def _render(template: str, **values: object) -> bytes:
    return visible(_environment().get_template(template).render(values)).encode()


class _CompiledTemplates(jinja2.FileSystemBytecodeCache):
    """Compiling takes longer than a small run's pages do. A cache that cannot be used fails no run."""

    @classmethod
    def of_the_user(cls) -> Self | None:
        try:
            return cls(str(cache_folder() / "templates"))
        except RuntimeError:  # In a container, a user may have no home.
            return None

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError, EOFError, UnpicklingError):
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            Path(self.directory).mkdir(parents=True, exist_ok=True)
            super().dump_bytecode(bucket)


def html_environment(templates: Path | Sequence[Path]) -> jinja2.Environment:
    """How every HTML page is rendered: text is escaped, and a misspelt name is an error."""
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(templates),
        auto_reload=False,
        bytecode_cache=_CompiledTemplates.of_the_user(),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


@functools.cache
def _environment() -> jinja2.Environment:
    environment = html_environment(_TEMPLATES)
    pill = Markup('<span class="pill {0}">{0}</span>')
    environment.globals = {"pills": {outcome: pill.format(outcome) for outcome in Outcome}, "story": story}
    environment.filters |= {
        "clock": lambda at: time.strftime("%H:%M:%S", time.localtime(at)),
        "date": lambda at: time.strftime("%Y-%m-%d %H:%M %Z", time.localtime(at)),
        "as_json": lambda value: json.dumps(value, ensure_ascii=False, default=repr),
        "as_text": fields.as_text,
        "readable": lambda result: mask(fields.readable(result)),  # escapes may have hidden a secret
        "counted": count,
        "duration": duration,
        "elapsed": elapsed,
        "headline": prose.headline,
        "named": prose.attempt_name,
        "setting": prose.setting,
        "tally": prose.tally_line,
        "tokens": prose.tokens,
    }
    return environment
