"""A scenario's file changes, and its checks on files."""

import glob
from pathlib import PurePosixPath
from typing import Any

from hubspec.convert.draft import Draft
from hubspec.convert.fields import Fields
from hubspec.convert.gherkin import Items
from hubspec.convert.neural_junkie.patterns import Checks
from hubspec.convert.neural_junkie.steps import at_least, drop, seconds

OWN_FOLDER = "collabs/{collaboration}"
STUB = "Initial stub created when the plan was approved"
USUAL_BYTES = 20

_HOME_PAGES = ("index.html", "homepage.html", "home.html")
_NOT_STUBS = ["README.md", "planning-summary.md", "session-summary.md"]


def with_id(text: str) -> str:
    return text.replace("<collab-id>", "{collaboration}")


class Deliverables:
    def __init__(self, source: Fields, draft: Draft) -> None:
        self._draft = draft
        self._expected = {each.required_text("path"): each for each in source.children("expect_deliverables")}
        self._checked: set[str] = set()

    def approve(self, step: Fields) -> None:
        draft, within = self._draft, seconds(step, self._draft)
        drop(step, draft, "from_discussion_fallback", why="hubspec never writes a deliverable")
        part, expected = with_id(step.text("path_match", "path_contains")), step.text("target_rel")
        expected = with_id(step.text("expect_path", default=expected))
        least, size = step.at_least("min_approved"), step.integer("min_bytes")
        to, parts = (" to {}", [part]) if part else ("", [])
        if step.flag("require_hub_approval") or (least and not expected):
            draft.then("a file change is proposed", within=within)
            draft.when(f"I approve {{}}{to}", at_least(least or 1, "file change"), *parts)
        else:  # a hub may approve a change by itself, so what counts is the file
            draft.when(f"I approve any file changes{to}", *parts)
        if expected or not least:
            like = f"{OWN_FOLDER}/*{glob.escape(part)}*" if part else f"{OWN_FOLDER}/*"
            file = Checks(draft, "the file {}", [expected]) if expected else self._first_like([like])
            size = USUAL_BYTES if size is None else size or 1
            file.add("is {} long", at_least(size, "byte"), within=within)
            file.none_of([STUB])

    def check(self, step: Fields) -> None:
        path = step.required_text("path")
        self._checked.add(path)
        self._check(path, [self._expected[path], step] if path in self._expected else [step])

    def check_alone(self, fields: Fields) -> None:
        """Without what `expect_deliverables` asks of the file in the end."""
        self._check(fields.required_text("path"), [fields])

    def check_the_rest(self) -> None:
        for path, expected in self._expected.items():
            if path not in self._checked:
                self._check(path, [expected])

    def check_stubs(self, step: Fields) -> None:
        draft, least = self._draft, step.at_least("min_stubs")
        besides = step.texts("skip_names") if "skip_names" in step else _NOT_STUBS
        draft.then("the team works in the folder {}", OWN_FOLDER)
        if step.flag("require_plan_md") is not False:
            draft.then("the file {} exists", f"{OWN_FOLDER}/plan.md")
            besides = [*besides, "plan.md"]
        if least:
            wording = "the agents have written {} like {}" + (" besides {}" if besides else "")
            others = [Items(besides, "and")] if besides else []
            draft.then(wording, at_least(least, "file"), f"{OWN_FOLDER}/*.md", *others)

    def _check(self, path: str, layers: list[Fields]) -> None:
        """A step's fields win over those of `expect_deliverables`, and `for_question` wins over both."""
        draft, wanted = self._draft, dict[str, Any]()
        for_question = (_read_content(each.child("for_question")) for each in layers)
        for given in [*map(_read_check, layers), *for_question]:
            wanted |= {name: value for name, value in given.items() if value not in (None, "", [])}
        root = wanted.get("root", "")
        if root.startswith("/"):
            draft.note(f"Not carried over: root {root}; files are sought in the scenario's own workspace.")
        names = [path, *wanted.get("alternatives", ())]
        names = [with_id(str(PurePosixPath("" if root.startswith("/") else root, name))) for name in names]
        if wanted.get("must_not_exist") or wanted.get("must_exist") is False:
            for name in names:
                draft.then("the file {} does not exist", name)
            return
        file = self._file(names, anywhere=wanted.get("anywhere"))
        _check_content(file, wanted)
        if "judge" in wanted:
            with draft.leaving_out("llm_judge, which never failed a scenario"):
                draft.then(f"the judge agrees that {file.subject} {{}}", *file.values, wanted["judge"])

    def _file(self, names: list[str], *, anywhere: str | bool | None) -> Checks:
        patterns, name = list(map(glob.escape, names)), PurePosixPath(names[0])
        if anywhere and name.name in _HOME_PAGES:
            patterns += [f"{OWN_FOLDER}/*{page}" for page in _HOME_PAGES]
        elif anywhere:
            ending = name.suffix if anywhere is True else "." + anywhere.lstrip("*.")
            patterns.append(f"{OWN_FOLDER}/*{ending}")
        if len(patterns) == 1:
            return Checks(self._draft, "the file {}", names)
        self._draft.note("The first of these files that exists is checked, not the first that would pass.")
        return self._first_like(patterns)

    def _first_like(self, patterns: list[str]) -> Checks:
        return Checks(self._draft, "the first file like {}", [Items(patterns)])


def _read_check(fields: Fields) -> dict[str, Any]:
    anywhere = fields.value("path_any_in_collab")
    return _read_content(fields) | {
        "root": fields.text("root"),
        "alternatives": fields.texts("path_alternatives"),
        "anywhere": anywhere if isinstance(anywhere, str) else fields.flag("path_any_in_collab"),
        "must_exist": fields.flag("must_exist"),
        "must_not_exist": fields.flag("must_not_exist"),
        "bytes": fields.integer("min_bytes"),
        "no_status": fields.flag("deny_task_status"),
        "exact": fields.texts("contains"),
        "judge": _read_judge(fields),
    }


def _read_content(fields: Fields) -> dict[str, Any]:
    return {
        "all": fields.texts("contains_all"),
        "any": fields.texts("any_match", "content_any_match"),
        "none": fields.texts("none_match", "content_none_match"),
        "bullets": fields.integer("min_markdown_bullets"),
    }


def _read_judge(fields: Fields) -> str | None:
    usual = "does what its task asked for"
    if not isinstance(fields.value("llm_judge"), dict):
        return usual if fields.flag("llm_judge") else None
    judge = fields.child("llm_judge")
    criteria = " ".join(" ".join(judge.texts("criteria")).split())
    return None if judge.flag("enabled") is False else criteria or usual


def _check_content(file: Checks, wanted: dict[str, Any]) -> None:
    if size := wanted.get("bytes"):
        file.add("is {} long", at_least(size, "byte"))
    else:
        file.add("exists" if file.subject == "the file {}" else "is not empty")
    if wanted.get("no_status"):
        file.add("is free of status markers")
    for text in wanted.get("exact", ()):
        file.add("contains the exact text {}", text)
    file.all_of(wanted.get("all", ()))
    file.any_of(wanted.get("any", ()))
    file.none_of(wanted.get("none", ()))
    if bullets := wanted.get("bullets"):
        file.add("has {}", at_least(bullets, "bullet point"))
