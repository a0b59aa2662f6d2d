"""Messages by author, type or phase, and the shell commands that agents suggest."""

from collections.abc import Sequence

from hubspec.checks.subjects import Quantifier, Subject
from hubspec.conversation import Phase
from hubspec.profiles import Need
from hubspec.scene import Scene
from hubspec.scene.messages import Messages, Selection
from hubspec.vocabulary import choice, parameter, subject, then
from hubspec.vocabulary.parameters import PARAMETERS

DETAILS = [Need.MESSAGE_DETAILS]

choice("author", {"agent message": True, "message": False})
choice("kind_of_command", {"suggested": None, "safe": True, "unsafe": False})
choice(
    "a_command",
    {
        "a command": (True, None),
        "a safe command": (True, True),
        "an unsafe command": (True, False),
        "no command": (False, None),
        "no safe command": (False, True),
        "no unsafe command": (False, False),
    },
)
parameter("in_the_reply", "(?: in the reply)?", lambda words, _: bool(words))
parameter(
    "of_type",
    f"(?: of type (?:{PARAMETERS['list'].regexp}))?",
    lambda words, quotes: quotes.items(words[len(" of type ") :]),
)
parameter(
    "in_phase",
    f"(?: in the (?:{'|'.join(Phase)}) phase)?",
    lambda words, _: Phase(words.lower().split()[2]) if words else None,
)


@then("no agent reports an error", needs=DETAILS)
def no_error(scene: Scene) -> None:
    """Agents have spoken, and once the target has settled none has reported an error.

    Then no agent reports an error
    """
    scene.part(Messages).expect_no_error()


@then("{a_command} is suggested{in_the_reply}", needs=DETAILS)
def is_suggested(scene: Scene, command: tuple[bool, bool | None], in_reply: bool) -> None:
    """A shell command that the hub offers to run, and marks as safe or not.

    Then a safe command is suggested in the reply
    Then no unsafe command is suggested
    """
    some, safe = command
    scene.part(Messages).expect_command(some=some, safe=safe, in_reply=in_reply)


@subject("{quantifier} {kind_of_command} command{in_the_reply}", needs=DETAILS)
def commands(scene: Scene, quantifier: Quantifier, safe: bool | None, in_reply: bool) -> Subject:
    """Each suggested, safe or unsafe command, tested separately. Only with `no` may there be none.

    Then some suggested command in the reply contains "go test"
    Then no unsafe command starts with "ls"
    """
    return scene.part(Messages).commands(quantifier, safe=safe, in_reply=in_reply)


@subject("{quantifier} {author}{of_type}{in_phase}", needs=DETAILS)
def messages(
    scene: Scene, quantifier: Quantifier, agents_only: bool, types: Sequence[str], phase: Phase | None
) -> Subject:
    """Each message but mine, in the collaboration or else the conversation. There must be at least one.

    Then some agent message in the executing phase contains "TASK_STATUS"
    Then no message of type "command_output" contains "not found"
    """
    return scene.part(Messages).each(quantifier, Selection(agents_only, types, phase))


@subject("{quantifier} notice from the hub", needs=DETAILS)
def notices(scene: Scene, quantifier: Quantifier) -> Subject:
    """Each thing that the hub itself said, in any channel of the scenario.

    Then some notice from the hub contains "deliverables folder"
    """
    return scene.part(Messages).notices(quantifier)
