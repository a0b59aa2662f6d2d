"""A scenario's `workspace`, and the workspaces linked to it."""

from hubspec.convert.draft import Draft
from hubspec.convert.fields import Fields
from hubspec.convert.gherkin import Items, Value
from hubspec.convert.neural_junkie.steps import drop

USUAL_FIXTURE = "minimal-repo"
USUAL_VARIABLE = "NEURAL_JUNKIE_SCENARIO_REPO"


def copy_fixture(draft: Draft, fixture: str) -> None:
    if draft.project.find(f"fixtures/{fixture}"):
        draft.given("the workspace is a copy of {}", fixture)
    else:
        draft.given("the workspace is a copy of the folder {}", folder(draft, f"fixtures/{fixture}"))


def copy_for_collab(draft: Draft, workspace: Fields) -> None:
    variable, path, fixture = (workspace.text(name) for name in ("path_env", "path", "fixture"))
    if variable:
        usual = fixture or (USUAL_FIXTURE if variable == USUAL_VARIABLE else "")
        fallback = folder(draft, path or f"fixtures/{usual}") if path or usual else ""
        place = f"${{{variable}:-{fallback}}}" if fallback else f"${{{variable}}}"
        draft.given("the workspace is a copy of the folder {}", place)
    elif path:
        draft.given("the workspace is a copy of the folder {}", folder(draft, path))
    else:
        copy_fixture(draft, fixture or USUAL_FIXTURE)


def folder(draft: Draft, path: str) -> str:
    """A path of the old repository, as a path of this project."""
    if path.startswith("scenarios/fixtures/"):
        path = path.removeprefix("scenarios/")
    if not draft.project.find(path):
        draft.note(f"This project has no folder {path} yet. Copy it there before running this.")
    return path


def show(draft: Draft, workspace: Fields, linked: str | None = None, *, with_open_files: bool = True) -> bool:
    """Say how the workspace looks in the editor. True if any file is open."""
    where: tuple[Value, ...] = (linked,) if linked else ()
    place = " in {}" * len(where)
    if (outline := workspace.text("file_tree").rstrip()).strip():
        draft.given(f"the outline{place} reads {{}}", *where, outline)
    if not linked and (unchanged := workspace.texts("unchanged_files")):
        draft.given("I have not changed {}", Items(unchanged))
    if not with_open_files:
        return False
    files = list(dict.fromkeys(filter(None, [workspace.text("active_file"), *workspace.texts("open_files")])))
    if files:
        draft.given(f"I have {{}} open{place}", Items(files, "and"), *where)
    if not linked:
        _select(draft, workspace, has_open_file=bool(files))
    return bool(files)


def link(draft: Draft, linked: Fields) -> None:
    fixture, source = linked.required_text("fixture"), linked.text("source", default="open_tab")
    name, path = linked.text("name", default=fixture), folder(draft, f"fixtures/{fixture}")
    if source == "open_tab":
        draft.given("I link a copy of the folder {} as {}", path, name)
    else:
        draft.given("I link a copy of the folder {} as {} from {}", path, name, source)
    show(draft, linked, name)


def _select(draft: Draft, workspace: Fields, *, has_open_file: bool) -> None:
    if not has_open_file:
        drop(workspace, draft, "selection", why="no file is open")
        return
    selection = workspace.child("selection")
    first = selection.integer("start_line", "selection_start_line")
    last = selection.integer("end_line", "selection_end_line")
    if line := first or last:
        draft.given("I have selected lines {} to {}", first or line, last or line)
    if (text := selection.text("selected_text")).strip():
        draft.given("I have selected {}", text)
