"""One attempt at one scenario: the object that every step is given. It puts the parts together."""

import contextlib
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from copy import copy, deepcopy
from dataclasses import replace
from functools import cached_property
from operator import attrgetter
from typing import Any, Protocol, Self, TypeVar, cast

from hubspec.checks.verifying import Check, Span
from hubspec.conversation import Action, Transcript
from hubspec.errors import Broken, Failed, NothingToCheck, Unreachable
from hubspec.judge.simulated_user import UserModel
from hubspec.judge.votes import Judge
from hubspec.net import rate_limits
from hubspec.profiles import Options, Profile, Project
from hubspec.scene.abilities import Abilities
from hubspec.scene.chat.approvals import Approvals
from hubspec.scene.chat.budgets import Budgets
from hubspec.scene.chat.buttons import Buttons
from hubspec.scene.chat.chat import Chatting
from hubspec.scene.chat.handovers import Handovers
from hubspec.scene.chat.history import ConversationHistory
from hubspec.scene.chat.judging import Judging
from hubspec.scene.chat.model import Model
from hubspec.scene.chat.origins import Origins
from hubspec.scene.chat.replies import Replies
from hubspec.scene.chat.simulated_user import SimulatedUser
from hubspec.scene.chat.tools import Tools
from hubspec.scene.core import Core
from hubspec.scene.diagnosis import diagnose
from hubspec.scene.hub.channel import MyChannel
from hubspec.scene.hub.claims import Claims
from hubspec.scene.hub.messages import HubMessages
from hubspec.scene.hub.routing import Router
from hubspec.scene.hub.runbooks import Runbooks
from hubspec.scene.memory.learning import Teaching
from hubspec.scene.memory.memory import Remembering
from hubspec.scene.noted_values import Noted
from hubspec.scene.target import Target
from hubspec.scene.team.discussion import Discussion
from hubspec.scene.team.phases import Phases
from hubspec.scene.team.plan import Plan
from hubspec.scene.team.team import Team
from hubspec.scene.workspace.editor import Editor
from hubspec.scene.workspace.files import Files
from hubspec.scene.workspace.workspace import Workspace
from hubspec.standin import StandIn
from hubspec.targets import Driver, Session
from hubspec.targets.launcher import Program

T = TypeVar("T")

_time = attrgetter("at")


class Host(Protocol):
    """What a scene needs of its stage."""

    profile: Profile
    project: Project
    options: Options
    stand_in: StandIn | None
    program: Program | None

    @property
    def abilities(self) -> Abilities: ...

    def driver(self) -> Driver[Any]: ...

    def mark_used(self) -> None: ...

    def require_wiring(self, agents: Sequence[str]) -> None: ...

    def drain(self, said: Sequence[str]) -> None: ...

    def explain(self, error: Unreachable) -> Unreachable: ...


class Scene(Core):
    def __init__(self, stage: Host, key: str) -> None:
        self.stage, self.profile = stage, stage.profile
        self.project, self.options = stage.project, stage.options
        self.abilities = copy(stage.abilities)  # what a scenario waives is its own
        super().__init__(Target(stage.driver(), stage.stand_in, key, self.abilities))
        self.turns.before_each.append(
            rate_limits.target_limit(self.profile.target.requests_per_minute).prepay
        )
        self.cleanups = ExitStack()
        """Run when the scene closes, while the target can still be reached."""
        self.transcript = Transcript(self.timeline.events, self.timeline.turns, sorted(self.abilities.sights))
        self.transcript.agents = self.target.agents
        self.capability, self.fill = self.target.capability, self.cast.fill

        self.workspace = Workspace(
            self.project, self.target.context.name, self.started, self.turns.preparation
        )
        self.editor = Editor(self.workspace)
        self.files = Files(self, self.workspace)
        self.chat = Chatting(self, self.editor)
        self.replies = Replies(self)
        self.origins = Origins(self)
        self.buttons = Buttons(self)
        self.budgets = Budgets(self)
        self.noted = Noted()
        self.tools = Tools(self)
        self.handovers = Handovers(self)
        self.approvals = Approvals(self)
        self.history = ConversationHistory(self)
        self.team = Team(self, self.editor, self.options)
        self.phases = Phases(self)
        self.discussion = Discussion(self)
        self.plan = Plan(self)
        self.runbooks = Runbooks(self, self.plan)
        self.router = Router(self, self.chat)
        self.channel = MyChannel(self, self.chat)
        self.messages = HubMessages(self, self.chat)
        self.claims = Claims(self.target, self.history)
        self.standing: list[Check] = []
        """The checks about the whole scenario that are yet to be verified at its end."""
        self._verified: list[Check] = []
        self._parts: dict[object, Any] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_class: object, *_: object) -> None:
        try:
            if error_class is None:
                self.finish()
        finally:
            self.close()

    @property
    def session(self) -> Session:
        return self.target.session

    @cached_property
    def model(self) -> Model:
        return Model(self)

    @cached_property
    def judge(self) -> Judging:
        return Judging(self.cleanups.enter_context(Judge(self.profile)), self.transcript)

    @cached_property
    def simulated_user(self) -> SimulatedUser:
        model = self.cleanups.enter_context(contextlib.closing(UserModel(self.profile)))
        return SimulatedUser(self, model, self.chat, self.transcript)

    @cached_property
    def memory(self) -> Remembering:
        return Remembering(self, self.chat)

    @cached_property
    def learning(self) -> Teaching:
        return Teaching(self)

    def part(self, make: Callable[["Scene"], T]) -> T:
        """This scenario's one instance of a class built from the scene: a place for your own steps' state."""
        if make not in self._parts:
            self._parts[make] = make(self)
        return cast(T, self._parts[make])

    def run(self, step: Callable[[], None]) -> None:
        """Perform one step. If the stand-in could not answer, that is reported instead of the outcome."""
        try:
            step()
        except Unreachable as error:
            raise self.stage.explain(error) from None
        except (Failed, Broken) as error:
            self.target.raise_model_problems()
            self._require_stand_in(wired=isinstance(error, Failed))
            if self.target.model and isinstance(error, Failed):
                self.target.model.raise_unknown_askers()
            raise
        self.target.raise_model_problems()

    def act(self, words: str, action: Callable[[], None]) -> None:
        """Perform a step that is no check, and keep what it takes to check its outcome again later."""
        action()
        turns = self.turns
        self.transcript.actions.append(
            Action(
                words,
                self.timeline.turn,
                self.chat.members,
                turns.has_moved,
                turns.has_waited,
                turns.conversation,
            )
        )

    def as_a_rule(self, step: Callable[[], None]) -> bool:
        """Perform a check on the conversation, which is over. Returns whether it was put to the test."""
        self._verified, self.standing, self.turns.is_for_a_rule = [], [], True
        try:
            step()
            self.verify_standing()
        finally:
            self.standing, self.turns.is_for_a_rule = [], False
        return not self._verified or any(check.is_tested() for check in self._verified)

    def verify(self, check: Check) -> None:
        self._verified.append(check)
        if check.span is Span.NOW:
            check.verify()
            return
        self.standing.append(check)
        if check.span is Span.ALWAYS and self.timeline.turn:
            with contextlib.suppress(NothingToCheck):  # there may be by the end
                check.verify()

    def verify_standing(self) -> None:
        while self.standing:
            self.run(self.standing.pop(0).verify)

    def finish(self) -> None:
        """After the last step, refuse an error that no step saw, and a Given that came too late."""
        self.verify_standing()
        self.turns.preparation.refuse_unused()
        self.team.preparation.refuse_unused()
        self.chat.refuse_unsent()
        if self._rests_on_the_model:
            self.run(self.model.wait_until_asked)
        self.run(lambda: self.turns.finish(has_team=bool(self.started)))
        self._require_stand_in()
        if self._rests_on_the_model:
            self.model.refuse_unasked()

    def restart(self) -> None:
        """What the target has restored stays in it, so the next scenario gets a new one."""
        if self.stage.program is None:
            raise Broken("hubspec restarts only a target that it has launched.")
        self.stage.mark_used()
        self.channel.restart(self.stage.program)

    def recording(self) -> Transcript:
        """The conversation so far, on which checks can be tried while it goes on."""
        self.turns.end()
        self._note_what_was_seen()
        return deepcopy(replace(self.transcript, events=sorted(self.timeline.events, key=_time)))

    def diagnosis(self) -> list[str]:
        return diagnose(self.transcript, self.started.last_seen())

    def close(self) -> None:
        """Complete the transcript, then undo what the scenario made."""
        try:
            with ExitStack() as steps:  # all of them run, last first, whichever raises
                steps.callback(self._complete_transcript)
                steps.callback(self._drain)
                steps.callback(self._close_session)
                steps.callback(self._end_model_calls)
                steps.enter_context(self.cleanups)
                steps.callback(self.timeline.close)
                for callback in self.target.context.at_end:
                    steps.callback(callback)
                self.transcript.collaborations = self.started.last_seen()
                self.transcript.files = self.workspace.delivered(self.transcript.collaborations)
                self.turns.end()
        except Broken as error:
            self.stage.mark_used()
            raise self.stage.explain(error) if isinstance(error, Unreachable) else error from None

    @property
    def _rests_on_the_model(self) -> bool:
        return "model" in vars(self) and self.target.has_begun

    def _require_stand_in(self, *, wired: bool = True) -> None:
        """No verdict stands if the target could not reach the stand-in, or never tries to."""
        if self.target.model:
            self.target.model.raise_missing_routes()
        if wired and (self._rests_on_the_model or self.target.rests_on_the_witness):
            self.stage.require_wiring(self.chat.members)

    def _drain(self) -> None:
        if self.target.has_unfinished_request:
            self.stage.drain(self.target.model.said if self.target.model else ())

    def _end_model_calls(self) -> None:
        if model := self.target.model:
            model.end()
            self.transcript.notes += [*model.notes, *self.target.witness.notes]

    def _close_session(self) -> None:
        kept = self.target.close(keep=self.options.keep)
        if kept and self.stage.program:
            self.stage.mark_used()
            kept = [
                f"Kept the target's home, with its log, in {self.stage.program.scratch}. A launched target "
                "stops with the run; to look around in a live one, attach to it."
            ]
        self.transcript.notes += kept

    def _note_what_was_seen(self) -> None:
        target, transcript, stand_in = self.target, self.transcript, self.stage.stand_in
        self.tools.names.vouch()
        transcript.sights = target.sights(is_wired=bool(stand_in and stand_in.was_called))
        transcript.tools = list(target.driver.tools)
        transcript.system = "\n\n".join(sorted(target.context.system_prompts))
        transcript.answers_as_one = not target.has_begun or self.session.answers_as_one

    def _complete_transcript(self) -> None:
        self._note_what_was_seen()
        self.transcript.notes += self.workspace.close(self.transcript.collaborations, keep=self.options.keep)
        self.transcript.notes += [
            *self.target.context.notes,
            *self.turns.refusals.notes,
            *rate_limits.take_notes(),
        ]
        self.transcript.events = sorted(self.timeline.events, key=_time)
