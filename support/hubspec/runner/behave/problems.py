"""What an exception means: the outcome, and the words for it."""

import os
import traceback
from itertools import dropwhile
from pathlib import Path

import behave

import hubspec
from hubspec.checks.mismatches import Mismatch
from hubspec.errors import Failed, HubspecError, Refused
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
            before_the_check=_is_before_the_check(error),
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


def _is_before_the_check(error: HubspecError) -> bool:
    """hubspec raises a plain `Failed` when it has nothing to check. A user's step may mean a mismatch."""
    if not isinstance(error, Failed) or isinstance(error, Mismatch | Refused):
        return False
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    return bool(frames) and frames[-1].f_code.co_filename.startswith(_MACHINERY)


def _bare_assertion(error: AssertionError) -> str:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{frame.line or 'An assertion'} does not hold ({Path(frame.filename).name}:{frame.lineno})."


def _traceback(error: BaseException) -> str:
    """From the step's or hook's own frame on. A bug that is ours alone keeps every frame."""
    report = traceback.TracebackException.from_exception(error)
    own = dropwhile(lambda frame: frame.filename.startswith(_MACHINERY), report.stack)
    report.stack[:] = list(own) or report.stack
    return "".join(report.format())
