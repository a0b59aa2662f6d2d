"""A Given that shapes a later action has no effect once the last such action is over."""

from hubspec.errors import BadInput


class Preparation:
    def __init__(self, action: str) -> None:
        self._action = action
        self._has_happened = False
        self._unused = ""

    def add(self, what: str) -> None:
        self._unused = what

    def use(self) -> None:
        self._has_happened, self._unused = True, ""

    def refuse_unused(self) -> None:
        """Only if the action has happened. Otherwise a Background just offers more than is needed."""
        if self._has_happened and self._unused:
            raise BadInput(
                f"The step that sets {self._unused} comes too late to have any effect.",
                cure=f"Put it before {self._action}.",
            )
