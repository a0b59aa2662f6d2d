"""What I have open, and how much of it goes along with my messages."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from hubspec.checks import fields
from hubspec.errors import BadInput
from hubspec.scene.workspace.workspace import Workspace
from hubspec.targets.capabilities import Link, Setting, View
from hubspec.text.wording import suggest


class Editor:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.mode: str | None = None
        self.setting = Setting()
        """All but the mode and the workspace."""

    @property
    def surroundings(self) -> Setting:
        return replace(self.setting, mode=self.mode, workspace=self.workspace.copy)

    def share(self, scope: str) -> None:
        self._change(scope=scope)

    def carry(self, cells: Mapping[str, str]) -> None:
        self._change(extras=fields.as_values(cells))

    def link(self, folder: str, name: str, source: str | None) -> None:
        link = Link(self.workspace.copy_aside(folder), source or "open_tab")
        self._change(links={**self.setting.links, name: link})

    def show(self, linked: str | None = None, **view: Any) -> None:
        """Change the view of that linked workspace, or else of my own."""
        setting = self.setting
        if linked is None:
            self.workspace.require_copy()
            self._change(view=_checked(replace(setting.view, **view)))
        elif link := setting.links.get(linked):
            self._change(links={**setting.links, linked: replace(link, view=replace(link.view, **view))})
        else:
            raise BadInput(f'No workspace is linked as "{linked}". {suggest(linked, setting.links)}')

    def _change(self, **changes: Any) -> None:
        self.setting = replace(self.setting, **changes)


def _checked(view: View) -> View:
    if (view.selected_lines or view.selected_text) and not view.open_files:
        raise BadInput("No file is open to select in.", cure='Begin with: Given I have "main.go" open')
    if view.selected_lines and view.selected_lines[0] > view.selected_lines[1]:
        raise BadInput("The selection ends before it begins.")
    return view
