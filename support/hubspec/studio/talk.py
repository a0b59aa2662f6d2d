"""The page's actions for writing by talking.

A conversation lives in a child, because it loads the project's steps and may start a target.
It outlasts a reload of the page, and ends when it is saved or another begins.
"""

import contextlib
import secrets
import threading
from collections.abc import Callable
from functools import partial
from typing import Any

from hubspec.authoring import offers
from hubspec.authoring.talking import Exchange, Step, Talk
from hubspec.conversation import ASSISTANT, Message, story
from hubspec.errors import BadInput
from hubspec.profiles import Project, load_profile
from hubspec.runner.behave.project_code import load_steps
from hubspec.scene import Stage, check_profile
from hubspec.secrets import mask
from hubspec.studio import views
from hubspec.studio.child import Child
from hubspec.studio.features import Document, FeatureFolder
from hubspec.studio.views import View

_GRACE = 20
"""Seconds for a conversation to clean up."""
_UNNAMED = "(named when you save it)"

Move = Callable[[Talk], object]


class Talking:
    """`talk` names the conversation, so that a page which is out of date cannot add to another one."""

    def __init__(self, project: Project, features: FeatureFolder, choose: Callable[[str], None]) -> None:
        """`choose` makes a profile the chosen one, and refuses one that the page does not offer."""
        self._project, self._features, self._choose = project, features, choose
        self._current: _Conversation | None = None
        self._swapping = threading.Lock()

    @property
    def actions(self) -> list[Callable[..., object]]:
        talking = (self.start_talk, self.repeat_talk, self.resume_talk, self.say, self.answer, self.press)
        return [*talking, self.check_words, self.add_check, self.remove_check, self.save_talk]

    def start_talk(self, profile: str) -> View:
        self._choose(profile)
        with self._swapping:
            self.close()
            conversation = self._current = _Conversation(self._project, profile)
        return conversation.view()

    def repeat_talk(self, talk: str, keep: list[int]) -> View:
        """A new conversation, in which the exchanges of those numbers are had again."""
        old = self._of(talk)
        steps = old.ask(partial(Talk.steps_of, numbers=keep))
        return self._of(self.start_talk(old.profile)["id"]).view(partial(Talk.repeat, steps=steps))

    def resume_talk(self) -> View | None:
        with contextlib.suppress(BadInput):
            return self._current.view() if self._current else None
        return None

    def say(self, talk: str, text: str, partner: str = ASSISTANT) -> View:
        return self._of(talk).view(partial(Talk.say, text=text, partner=partner))

    def answer(self, talk: str, approve: bool) -> View:
        return self._of(talk).view(partial(Talk.answer, approve=approve))

    def press(self, talk: str, label: str) -> View:
        return self._of(talk).view(partial(Talk.press, label=label))

    def check_words(self, talk: str, number: int, words: str, must: bool) -> View:
        return self._of(talk).view(partial(Talk.check_words, number=number, words=words, must=must))

    def add_check(self, talk: str, number: int, lines: list[str]) -> View:
        return self._of(talk).view(partial(Talk.check, number=number, lines=lines))

    def remove_check(self, talk: str, number: int, place: int) -> View:
        return self._of(talk).view(partial(Talk.remove_check, number=number, place=place))

    def save_talk(self, talk: str, name: str) -> Document:
        document = self._features.create(name, self._of(talk).ask(partial(_feature, name=name)))
        self.close()
        return document

    def close(self) -> None:
        conversation, self._current = self._current, None
        if conversation:
            conversation.end()

    def _of(self, talk: str) -> "_Conversation":
        conversation = self._current
        if conversation is None or conversation.id != talk:
            raise _ended()
        return conversation


class _Conversation:
    def __init__(self, project: Project, profile: str) -> None:
        self.id, self.profile = secrets.token_urlsafe(12), profile
        self._child = Child(project.root, partial(_begin, project, profile))

    def view(self, move: Move | None = None) -> View:
        return {"id": self.id, **self.ask(partial(_view_after, move=move))}

    def ask(self, question: Move) -> Any:
        return self._child.ask(question, if_gone=_ended())

    def end(self) -> None:
        """It stops waiting for the target, and cleans up."""
        self._child.end(_GRACE)


def _ended() -> BadInput:
    return BadInput("This conversation has ended, here or in another tab.", cure="Press Start over.")


def _begin(project: Project, name: str, stack: contextlib.ExitStack) -> Talk:
    load_steps(project)
    check_profile(profile := load_profile(name, project), project)
    stage = stack.enter_context(Stage(profile, project))
    return Talk(stack.enter_context(contextlib.closing(stage.open_scene("studio"))))


def _feature(talk: Talk, name: str) -> str:
    if not any(each.checks for each in talk.exchanges):
        raise BadInput("This scenario checks nothing, so it would always pass.", cure="Add a check first.")
    return talk.feature(name)


def _view_after(talk: Talk, move: Move | None) -> View:
    if move:
        move(talk)
    recording = mask(talk.recording)  # before it is cut up for display, which could part a key
    problems = [check.problem for each in talk.exchanges for check in each.checks if check.problem]
    events = story.told(recording)
    messages = [
        view | {"turn": event.turn, "offers": list(filter(talk.can_check, offers.about_an_act(original)))}
        for view, event, original in zip(
            views.of_conversation(recording, mask(problems)), events, story.told(talk.recording), strict=True
        )
    ]
    last = [each for each in events if isinstance(each, Message) and each.turn == len(recording.turns)]
    return mask(
        {
            "profile": talk.scene.profile.name,
            "partners": talk.partners,
            "messages": messages,
            "exchanges": [_of_exchange(each, talk) for each in talk.exchanges],
            "is_stuck": talk.is_stuck,
            "awaits_approval": bool(talk.scene.turns.waiting_approvals),
            "buttons": [label for each in last for label in each.buttons],
            "feature": talk.feature(_UNNAMED),
        }
    )


def _of_exchange(exchange: Exchange, talk: Talk) -> View:
    heard = [each for each in talk.recording.messages if each.turn == exchange.turn]
    buttons = [label for each in heard for label in each.buttons]
    general = offers.about_a_turn(sorted(talk.scene.tools.names.known), buttons)
    return {
        "turn": exchange.turn,
        "action": _of_step(exchange.action),
        "checks": list(map(_of_step, exchange.checks)),
        "has_words": any(each.is_reply for each in heard),
        "offers": list(filter(talk.can_check, general)),
    }


def _of_step(step: Step) -> View:
    return {"lines": step.lines, "outcome": step.outcome, "problem": step.problem}
