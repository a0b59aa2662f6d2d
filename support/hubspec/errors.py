"""Every error that hubspec raises on purpose. Its class decides the outcome.

    HubspecError
      Failed          the target answered, and the condition does not hold
        NothingToCheck   it gave an error or silence, so the condition was never tried
          EmptyText      it lacks what a check asks for by being empty, which also breaks a rule
        Refused       the target declined an action; `I try to` catches it
      Broken          we could not tell
        Unreachable   no connection, or no answer in time
        Unreadable    an answer that makes no sense
        Unseen        the target or the recording does not show what the step is about
        OverLimit     more data or time than hubspec accepts
      BadInput        a feature file, profile, script or option is wrong

Their text is shown to people who do not program, without a traceback. Any other exception is a bug.
"""

from collections.abc import Sequence


class HubspecError(Exception):
    """One clear sentence, then optional lines of evidence, then what to try."""

    def __init__(self, message: str, *, details: Sequence[str] = (), cure: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.details = tuple(details)
        self.cure = cure

    def __str__(self) -> str:
        lines = [self.message, *(f"  {line}" for line in self.details)]
        if self.cure:
            lines.append(self.cure)
        return "\n".join(lines)


class Failed(HubspecError, AssertionError):
    """`offending` is the text at fault, which reports mark in the transcript."""

    offending_in: tuple[str, ...] = ()
    """The ids of the messages that were checked. If there are none, the text is marked everywhere."""

    def __init__(
        self, message: str, *, details: Sequence[str] = (), cure: str = "", offending: Sequence[str] = ()
    ) -> None:
        super().__init__(message, details=details, cure=cure)
        self.offending = tuple(offending)


class NothingToCheck(Failed):
    pass


class EmptyText(NothingToCheck):
    pass


class Refused(Failed):
    """`reason` is the refusal in the target's own words."""

    def __init__(self, message: str, *, reason: str = "") -> None:
        super().__init__(f"{message}: {reason}" if reason else message)
        self.reason = reason


class Broken(HubspecError):
    pass


class Unreachable(Broken):
    pass


class Unreadable(Broken):
    pass


class Unseen(Broken):
    pass


class OverLimit(Broken):
    pass


class BadInput(HubspecError):
    pass
