"""Messages by author, type or phase, the hub's notices, and the shell commands that agents suggest."""

from collections.abc import Sequence

from hubspec.checks.queries import Quantifier
from hubspec.checks.subjects import Subject
from hubspec.conversation import Phase
from hubspec.profiles import Need
from hubspec.scene import Scene
from hubspec.scene.hub.messages import Selection
from hubspec.vocabulary import Check, choice, optional, subject, then
from hubspec_steps.needs import DETAILS

choice("author", {"agent message": True, "message": False})
choice("kind_of_command", {"suggested": None, "safe": True, "unsafe": False})
choice("a_command", {"a command": None, "a safe command": True, "an unsafe command": False})
choice("no_command", {"no command": None, "no safe command": True, "no unsafe command": False})
optional("in_the_reply", "in the reply", absent=False)
optional("of_type", "of type {list}", absent=())
optional("in_phase", "in the {phase} phase")


@then("the hub announces {string}", negation="the hub does not announce {string}", needs=[Need.COLLABORATION])
def announces(scene: Scene, text: str) -> Check:
    """Whether a notice from the hub itself, not an agent, has contained this since my last action.

    Then the hub announces "cycle"
    Then the hub does not announce "cycle"
    """
    return scene.messages.announcement(text)


@then("some agent reports an error", negation="no agent reports an error", needs=DETAILS, negation_waits=True)
def any_error(scene: Scene) -> Check:
    """Whether an agent has reported an error that no earlier step expected. Agents must have spoken.

    Then some agent reports an error
    Then no agent reports an error
    """
    return scene.messages.error()


@then(
    "{a_command} is suggested{in_the_reply}",
    negation="{no_command} is suggested{in_the_reply}",
    needs=DETAILS,
    negation_waits=True,
)
def is_suggested(scene: Scene, safe: bool | None, in_reply: bool) -> Check:
    """Whether the hub offers to run a shell command. It marks each as safe or unsafe.

    Then a safe command is suggested in the reply
    Then no unsafe command is suggested
    """
    return scene.messages.suggestion(safe=safe, in_reply=in_reply)


@subject("{quantifier} {kind_of_command} command{in_the_reply}", needs=DETAILS)
def commands(scene: Scene, quantifier: Quantifier, safe: bool | None, in_reply: bool) -> Subject:
    """Each suggested, safe or unsafe command, checked separately. Only with `no` may there be none.

    Then some suggested command in the reply contains "go test"
    Then no unsafe command starts with "ls"
    """
    return scene.messages.commands(quantifier, safe=safe, in_reply=in_reply)


@subject("{quantifier} {author}{of_type}{in_phase}", needs=DETAILS)
def messages(
    scene: Scene, quantifier: Quantifier, agents_only: bool, types: Sequence[str], phase: Phase | None
) -> Subject:
    """Each message but mine, in the collaboration or else the conversation. There must be at least one.

    Then some agent message in the executing phase contains "TASK_STATUS"
    Then no message of type "command_output" contains "not found"
    """
    return scene.messages.each(quantifier, Selection(agents_only, types, phase))


@subject("the metadata {string} of {agent}'s reply", needs=DETAILS)
def metadata(scene: Scene, path: str, agent: str) -> Subject:
    """What the hub recorded on the reply. A path such as `a.b` goes deeper. It must be there.

    Then the metadata "terminal_reason" of Backend's reply is exactly "stop"
    """
    return scene.messages.metadata(agent, path)


@subject("{quantifier} notice from the hub", needs=DETAILS)
def notices(scene: Scene, quantifier: Quantifier) -> Subject:
    """Each thing that the hub itself said, in any channel of the scenario.

    Then some notice from the hub contains "deliverables folder"
    """
    return scene.messages.notices(quantifier)
