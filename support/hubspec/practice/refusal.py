"""The one way in which the hub says no."""


class Refusal(Exception):
    """A route answers it as plain text with `status`; a slash command, as a notice that starts with ❌."""

    def __init__(self, reason: str, status: int = 400) -> None:
        super().__init__(reason)
        self.status = status
