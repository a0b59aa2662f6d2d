"""What an exception means: the outcome, and the words for it."""

import os
import traceback
from itertools import dropwhile
from pathlib import Path

import behave

import hubspec
from hubspec.errors import Failed, HubspecError, NothingToCheck
from hubspec.results import Outcome, Problem

_MACHINERY = tuple(f"{Path(package.__path__[0])}{os.sep}" for package in (hubspec, behave))


def outcome_of(error: BaseException) -> Outcome:
    return Outcome.FAILED if isinstance(error, AssertionError) else Outcome.BROKEN


def problem_of(error: BaseException, where: str) -> Problem:
    if isinstance(error, HubspecError):
        offending = error.offending if isinstance(error, Failed) else ()
        return Problem(
            where,
            error.message,
            error.details,
            error.cure,
            offending,
            offending_in=error.offending_in if isinstance(error, Failed) else (),
            before_the_check=isinstance(error, NothingToCheck),
        )
    if isinstance(error, KeyboardInterrupt):
        return Problem(where, str(error) or "The run was interrupted.")
    if isinstance(error, AssertionError):
        message, *details = str(error).strip().splitlines() or [_bare_assertion(error)]
        return Problem(where, message, tuple(details))
    message = f"{type(error).__name__}: {error}" if str(error) else type(error).__name__
    return Problem(where, message, traceback=_traceback(error))


def as_text(problem: Problem) -> str:
    lines = [problem.message, *(f"  {line}" for line in problem.details), problem.cure, problem.traceback]
    return "\n".join(filter(None, lines)).rstrip()


def _bare_assertion(error: AssertionError) -> str:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{frame.line or 'An assertion'} does not hold ({Path(frame.filename).name}:{frame.lineno})."


def _traceback(error: BaseException) -> str:
    """From the step's or hook's own frame on. A bug that is ours alone keeps every frame."""
    report = traceback.TracebackException.from_exception(error)
    own = dropwhile(lambda frame: frame.filename.startswith(_MACHINERY), report.stack)
    report.stack[:] = list(own) or report.stack
    return "".join(report.format())
