"""`check` and `phrases`, answered by a process of their own.

A project's steps are code. They can be loaded only once in a process, and may raise, exit or hang. So the
studio never loads them itself, and starts a fresh process whenever they change.
"""

import contextlib
import dataclasses
import multiprocessing
import os
import re
import threading
import typing
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from hubspec.authoring.checking import check_text
from hubspec.authoring.phrase_book import BookEntry, everyday, phrase_book, runnable, search
from hubspec.errors import BadInput, HubspecError
from hubspec.gherkin.keywords import LANGUAGES, keywords_of
from hubspec.processes.signals import ignore_ctrl_c
from hubspec.processes.workers import Connection
from hubspec.profiles import Project, load_profile, profile_names
from hubspec.runner.behave.project_code import load_steps
from hubspec.secrets import mask
from hubspec.studio.cast import Cast, cast_of
from hubspec.studio.completions import completions, samples
from hubspec.studio.views import from_own_code
from hubspec.vocabulary import VOCABULARY, StepText

T = TypeVar("T")

_PATIENCE = 60
_READ_ONCE = ("steps/**/*.py", "*.py", "*.toml", "*.ini", "fixtures/*.toml")
_LANGUAGE = re.compile(r"^\s*#\s*language\s*:\s*(\S+)", re.IGNORECASE | re.MULTILINE)
_ASK_THE_AUTHOR = "Show this to whoever looks after the steps/ folder. You can still edit and save."


class Adviser:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._turn = threading.Lock()
        self._child: _Child | None = None

    def check(self, text: str, path: Path, profile: str) -> dict[str, Any]:
        return self._ask(_check, text, path, profile)

    def phrases(self, words: str, profile: str) -> list[dict[str, Any]]:
        """Those that the profile can run. Without a profile that can be used, all of them."""
        return self._ask(_phrases, words, profile)

    def cast(self, profile: str) -> dict[str, Any]:
        """The agents and tools of the profile's target, and how many phrases it cannot run."""
        return self._ask(_cast, profile)

    def close(self) -> None:
        if child := self._child:
            self._child = None
            child.kill()

    def _ask(self, question: Callable[..., T], *arguments: object) -> T:
        with self._turn:
            stamp = _stamp(self._project)
            if self._child is None or self._child.stamp != stamp:
                self.close()
                self._child = _Child(self._project, stamp)
            try:
                answer = self._child.ask(question, arguments)
            except (EOFError, OSError):
                self.close()
                raise BadInput(
                    "The steps of this project hang or crash when they are loaded.", cure=_ASK_THE_AUTHOR
                ) from None
        if isinstance(answer, HubspecError):
            raise answer
        return typing.cast(T, answer)


class _Child:
    def __init__(self, project: Project, stamp: object) -> None:
        self.stamp = stamp
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_answer, args=(project, theirs), daemon=True)
        self._process.start()
        theirs.close()

    def ask(self, question: Callable[..., object], arguments: tuple[object, ...]) -> object:
        self._pipe.send((question, arguments))
        if not self._pipe.poll(_PATIENCE):
            raise TimeoutError
        return self._pipe.recv()

    def kill(self) -> None:
        self._process.kill()
        self._process.join()


def _stamp(project: Project) -> dict[Path, tuple[int, int]]:
    stamp = {}
    for path in (path for wildcard in _READ_ONCE for path in project.root.glob(wildcard)):
        with contextlib.suppress(OSError):  # an editor may be replacing it
            stamp[path] = path.stat().st_mtime_ns, path.stat().st_size
    return stamp


def _answer(project: Project, pipe: Connection) -> None:
    """The child's whole life. It ends when the studio does."""
    ignore_ctrl_c()
    os.chdir(project.root)
    fault = _load(project)
    with contextlib.suppress(EOFError, BrokenPipeError):
        while True:
            question, arguments = pipe.recv()
            try:
                pipe.send(fault or question(project, *arguments))
            except HubspecError as error:
                pipe.send(BadInput(mask(error.message), details=mask(error.details), cure=error.cure))


def _load(project: Project) -> BadInput | None:
    try:
        load_steps(project)
    except HubspecError as error:
        details = mask(from_own_code(error.details, project.root))
        return BadInput(mask(error.message), details=details, cure=error.cure or _ASK_THE_AUTHOR)
    return None


def _check(project: Project, text: str, path: Path, profile: str) -> dict[str, Any]:
    named = _LANGUAGE.search(text)
    keywords = keywords_of(LANGUAGES.get(named[1].lower(), "en") if named else "en")
    findings = check_text(project, text, path)
    if any(finding.related for finding in findings):
        book, cast = _book_for(project, profile)
        offered = {example for entry in book for example in entry.examples}
        for place, finding in enumerate(findings):
            related = cast.play(each for each in finding.related if each in offered and _can_run(each, book))
            findings[place] = dataclasses.replace(finding, related=tuple(related))
    return {"findings": findings, "keywords": {"headings": keywords.headings, "steps": keywords.steps}}


def _phrases(project: Project, words: str, profile: str) -> list[dict[str, Any]]:
    book, cast = _book_for(project, profile)
    book = [*everyday(book), *(entry for entry in book if not entry.everyday)]  # newcomers take the first
    whole = phrase_book(project)
    return [
        dataclasses.asdict(entry)
        | {
            "section": entry.section,
            "completions": completions(entry, whole),
            "samples": samples(entry, whole),
        }
        for entry in map(cast.put_into, search(book, words))
    ]


def _cast(project: Project, profile: str) -> dict[str, Any]:
    book, cast = _book_for(project, profile)
    return {**dataclasses.asdict(cast), "left_out": len(phrase_book(project)) - len(book)}


def _book_for(project: Project, name: str) -> tuple[list[BookEntry], Cast]:
    book = phrase_book(project)
    if name in profile_names(project):
        with contextlib.suppress(HubspecError):  # the profile's own notice says what is wrong with it
            profile = load_profile(name, project)
            book, _ = runnable(book, profile)
            # The page offers a phrase by its example, and `I try to` has only one about plans.
            actions = (each for each in book if each.keyword == "When" and each.examples)
            unfit = [each for each in actions if not _can_run(each.examples[0], book)]
            return [each for each in book if each not in unfit], cast_of(profile, project)
    return book, Cast()


def _can_run(example: str, book: Sequence[BookEntry]) -> bool:
    """An example may join a phrase of the book with one that was left out."""
    bound = None if "\n" in example else VOCABULARY.bind(StepText(example.partition(" ")[2]))
    return bound is None or set(map(str, bound.needs)) <= {need for entry in book for need in entry.needs}
