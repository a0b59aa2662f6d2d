"""What a hub does beyond one conversation or plan: its channels, its notices, its other collaborations."""

from dataclasses import replace

from hubspec.checks import matchers
from hubspec.checks.amounts import Amount
from hubspec.conversation import Kind, Phase, Role
from hubspec.errors import BadInput, Failed
from hubspec.scene.progress import Progress
from hubspec.scene.scene import Scene
from hubspec.targets.capabilities import NamedRooms
from hubspec.text.wording import count, shorten


class HubLife:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene

    def remake_channel(self) -> None:
        scene, old = self._scene, self._scene.chat.conversation
        if old is None or old.private or (scene.team.has_job and old.room is scene.team.job.room):
            raise BadInput(
                "There is no channel of mine to delete.", cure="Begin with: Given I am in a channel with ..."
            )
        scene.replies.wait_for_previous()
        scene.waiting.settle()
        scene.begin_action()
        scene.chat.conversation = replace(
            old, room=scene.capability(NamedRooms).remake(old.room, old.members)
        )

    def expect_thinking(self, name: str) -> None:
        scene, agent = self._scene, self._scene.chat.member(name)
        scene.waiting.until(
            lambda: agent in scene.session.busy(),
            seconds=scene.profile.timeouts.reply,
            otherwise=lambda: f"{name} was not seen thinking",
        )

    def expect_announcement(self, text: str) -> None:
        """In the collaboration's channel, since my last action. A request to an agent is none."""
        wanted = matchers.contains(text)

        def announced() -> bool:
            return any(
                message.role is Role.SYSTEM
                and message.kind in (Kind.NOTICE, Kind.REFUSAL)
                and wanted.matches(message.text)
                for message in self._scene.since_last_action()
            )

        self._scene.part(Progress).wait(lambda _: announced(), lambda: f'The hub did not announce "{text}"')

    def expect_executing(self, amount: Amount) -> None:
        """Of the scenario's own collaborations, once the target has settled."""
        team = self._scene.team
        team.state()
        self._scene.waiting.settle()
        states = team.states()
        if (found := sum(state.phase is Phase.EXECUTING for state in states)) not in amount:
            raise Failed(
                f"The hub is executing {count(found, 'collaboration')}, not {amount}.",
                details=[f"{shorten(state.goal, 60)}: {state.phase}" for state in states],
            )
