"""What goes along with my messages. With a workspace, `@file:PATH` and `@folder:PATH` in one attach it."""

from collections.abc import Sequence

from hubspec.profiles import Need
from hubspec.scene import Scene
from hubspec.vocabulary import choice, given, optional, pairs
from hubspec_steps.needs import ON_DISK

CONTEXT = [Need.CHAT_MODE]

choice("mode", {"chat": "chat", "code": "code", "collab": "collab"})
choice(
    "sharing",
    {
        "no files": "none",
        "the workspace's outline": "outline",
        "the open files": "focus",
        "the whole workspace": "full",
        "whatever the hub chooses": "auto",
    },
)
optional("in_linked", "in {string}", reads='[in "linked workspace"]')
optional("from_source", "from {string}", reads='[from "source"]')


@given("the conversation is in {mode} mode", needs=CONTEXT)
def set_mode(scene: Scene, mode: str) -> None:
    """Tell the hub that my messages from here on are plain chat, or about code.

    Given the conversation is in chat mode
    When the conversation is in code mode
    """
    scene.editor.mode = mode
    scene.turns.preparation.add("the mode")


@given("the conversation is in no particular mode", needs=CONTEXT)
def leave_mode_open(scene: Scene) -> None:
    """The hub chooses the mode, as it does until a mode is given.

    When the conversation is in no particular mode
    """
    scene.editor.mode = None


@given("the workspace is a copy of the folder {string}", needs=ON_DISK)
def copy_folder(scene: Scene, folder: str) -> None:
    """Any folder, named from the project's root. The name may use environment variables.

    Given the workspace is a copy of the folder "${SCENARIO_REPO:-fixtures/minimal-repo}"
    """
    scene.workspace.make_copy_of_folder(folder)


@given("I share {sharing}", needs=CONTEXT)
def share(scene: Scene, scope: str) -> None:
    """With my messages from here on: no files, the workspace's outline, the open files, the whole workspace,
    or whatever the hub chooses. Otherwise I share the open files if there are any, and else the outline.

    Given I share the open files
    When I share no files
    """
    scene.editor.share(scope)


@given("I have {and_list} open{in_linked}", needs=ON_DISK)
def open_files(scene: Scene, files: Sequence[str], linked: str | None) -> None:
    """As if in my editor: files of the workspace, or of a linked one. The first is the one in front.

    Given I have "core/sample/main.go" and "README.md" open
    """
    scene.editor.show(linked, open_files=files)


@given("I have selected lines {limit} to {limit}", needs=ON_DISK)
def select_lines(scene: Scene, first: int, last: int) -> None:
    """As if in my editor, in the first of the files that I have open.

    Given I have selected lines 3 to 5
    """
    scene.editor.show(selected_lines=(first, last))


@given("I have selected {string}", needs=ON_DISK)
def select_text(scene: Scene, text: str) -> None:
    """As if in my editor, in the first of the files that I have open.

    Given I have selected "func main()"
    """
    scene.editor.show(selected_text=text)


@given("the outline{in_linked} reads {string}", needs=ON_DISK)
def set_outline(scene: Scene, linked: str | None, outline: str) -> None:
    '''What the hub is told of the workspace's files, in place of the true list.

    Given the outline reads:
      """
      README.md
      core/sample/main.go
      """
    '''
    scene.editor.show(linked, outline=outline)


@given("I have not changed {list}", needs=ON_DISK)
def mark_unchanged(scene: Scene, files: Sequence[str]) -> None:
    """The hub is told that these files are as it last saw them.

    Given I have not changed "README.md"
    """
    scene.editor.show(unchanged=files)


@given("I link a copy of the folder {string} as {string}{from_source}", needs=ON_DISK)
def link(scene: Scene, folder: str, name: str, source: str | None) -> None:
    """A second workspace beside my own. It comes from an open tab, unless another source is named.

    Given I link a copy of the folder "fixtures/minimal-repo" as "library"
    """
    scene.editor.link(folder, name, source)


@given("my messages carry:", needs=CONTEXT, table=pairs)
def carry(scene: Scene, values: dict[str, str]) -> None:
    """Extra fields to send with my messages from here on. A value that is JSON is sent as JSON.

    Given my messages carry:
      | field       | value |
      | editor_mode | agent |
    """
    scene.editor.carry(values)


@given("my messages carry nothing extra", needs=CONTEXT)
def carry_nothing(scene: Scene) -> None:
    """Stop sending the fields of `my messages carry`.

    When my messages carry nothing extra
    """
    scene.editor.carry({})
