"""`check` and `phrases`, answered by a child that is replaced whenever the project's steps change."""

import contextlib
import dataclasses
import re
import threading
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from hubspec.authoring.checking import check_text
from hubspec.authoring.phrase_book import BookEntry, everyday, phrase_book, runnable, search
from hubspec.errors import BadInput, HubspecError
from hubspec.gherkin.keywords import LANGUAGES, keywords_of
from hubspec.profiles import Project, load_profile, profile_names
from hubspec.runner.behave.project_code import load_steps
from hubspec.studio.cast import Cast, cast_of
from hubspec.studio.child import Child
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
        self._child: Child[Project | BadInput] | None = None
        self._stamp: object = None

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
            child.end(0)

    def _ask(self, question: Callable[..., T], *arguments: object) -> T:
        with self._turn:
            stamp = _stamp(self._project)
            if not (self._child and self._child.is_alive and self._stamp == stamp):
                self.close()
                self._child, self._stamp = Child(self._project.root, partial(_load, self._project)), stamp
            gone = BadInput(
                "The steps of this project hang or crash when they are loaded.", cure=_ASK_THE_AUTHOR
            )
            return self._child.ask(partial(_answer, question, arguments), if_gone=gone, patience=_PATIENCE)


def _stamp(project: Project) -> dict[Path, tuple[int, int]]:
    stamp = {}
    for path in (path for wildcard in _READ_ONCE for path in project.root.glob(wildcard)):
        with contextlib.suppress(OSError):  # an editor may be replacing it
            stamp[path] = path.stat().st_mtime_ns, path.stat().st_size
    return stamp


def _load(project: Project, _: contextlib.ExitStack) -> Project | BadInput:
    """A fault is kept, since a second try would not tell the same."""
    try:
        load_steps(project)
    except HubspecError as error:
        details = from_own_code(error.details, project.root)
        return BadInput(error.message, details=details, cure=error.cure or _ASK_THE_AUTHOR)
    return project


def _answer(question: Callable[..., T], arguments: Sequence[object], loaded: Project | BadInput) -> T:
    if isinstance(loaded, BadInput):
        raise loaded
    return question(loaded, *arguments)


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
