"""Deliberate faults, to see whether a suite notices them. Each replaces one of the rules."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from types import MappingProxyType

from hubspec.practice.agents import Speaker
from hubspec.practice.collaboration import Budget, Collaboration, Discussion, Phase, Plan
from hubspec.practice.learnings import Learning
from hubspec.practice.messages import Message
from hubspec.practice.plans import Task
from hubspec.practice.replies import Proposal, TaskStatus, Vote
from hubspec.practice.router import Intent, Mode, Route, Scope
from hubspec.practice.rules import Rules
from hubspec.practice.wire import Json
from hubspec.practice.workspace import Workspace


@dataclass(frozen=True)
class Fault:
    name: str
    description: str
    rules: Rules


_faults: dict[str, Fault] = {}
FAULTS: Mapping[str, Fault] = MappingProxyType(_faults)


def rules_with(fault: str | None) -> Rules:
    if fault is None:
        return Rules()
    if fault not in FAULTS:
        raise ValueError(f"The practice hub has no fault named {fault!r}. It has: {', '.join(FAULTS)}.")
    return FAULTS[fault].rules


def _fault(name: str, description: str) -> Callable[[type[Rules]], type[Rules]]:
    def register(rules: type[Rules]) -> type[Rules]:
        _faults[name] = Fault(name, description, rules())
        return rules

    return register


@_fault("mentions", "Every agent in a channel answers a message that mentions one of them.")
class _AllAreCalled(Rules):
    def called_on(self, message: Message, present: Sequence[Speaker]) -> list[Speaker]:
        return list(present)


@_fault("fields", "Every agent in a channel answers a message that mentions nobody.")
class _AllVolunteer(Rules):
    def volunteers(self, message: Message, present: Sequence[Speaker]) -> list[Speaker]:
        return list(present)


@_fault("threads", "A message in a thread is answered as if it were in the channel.")
class _NoThreads(Rules):
    def answers_in_thread(
        self, message: Message, parent: Message, present: Sequence[Speaker]
    ) -> list[Speaker]:
        return self.called_on(message, present) if message.mentions else self.volunteers(message, present)


@_fault("closing-words", "Any message with a thank-you in it gets the canned reply.")
class _HastyClosure(Rules):
    def canned_reply(self, text: str, answered_before: bool) -> str:
        return super().canned_reply("thanks" if "thanks" in text.lower() else text, answered_before)


@_fault("closure", "A thank-you goes to the model.")
class _NoClosure(Rules):
    def canned_reply(self, text: str, answered_before: bool) -> str:
        return ""


@_fault("orders", "A task is taken for an ordinary question.")
class _NoTasks(Rules):
    def intent(self, text: str) -> Intent:
        intent = super().intent(text)
        return "substantive" if intent == "task" else intent


@_fault("small-talk", "Small talk is taken for a substantive question.")
class _NoSmallTalk(Rules):
    def intent(self, text: str) -> Intent:
        intent = super().intent(text)
        return "substantive" if intent == "casual" else intent


@_fault("questions", "A substantive question is taken for small talk.")
class _NoQuestions(Rules):
    def intent(self, text: str) -> Intent:
        intent = super().intent(text)
        return "casual" if intent == "substantive" else intent


@_fault("mode", "The conversation mode that the user chose is ignored.")
class _GuessedMode(Rules):
    def mode(self, text: str, intent: Intent, stated: str) -> Mode:
        return super().mode(text, intent, "")


@_fault("collab-mode", "A message in a collaboration's channel is sorted like any other.")
class _NoCollabMode(Rules):
    def mode_of_channel(self, channel_type: str) -> str:
        return ""


@_fault("prompt-tier", "Small talk gets the full prompt.")
class _AlwaysFullPrompt(Rules):
    def wants_short_prompt(self, route: Route) -> bool:
        return False


@_fault("history-cap", "The model is shown the whole conversation.")
class _WholeHistory(Rules):
    def history_shown(self, route: Route, history: Sequence[Message]) -> Sequence[Message]:
        return history


@_fault("history-lost", "The model is shown no earlier message.")
class _NoHistory(Rules):
    def history_shown(self, route: Route, history: Sequence[Message]) -> Sequence[Message]:
        return []


@_fault("sharing", "The model is shown nothing of the workspace, whatever the user shares.")
class _NothingShared(Rules):
    def scope(self, mode: Mode, stated: str) -> Scope:
        return "none"


@_fault("tool-gate", "Tools are offered with every message, in chat mode too.")
class _AlwaysTools(Rules):
    def offers_tools(self, agent: Speaker, route: Route) -> bool:
        return True


@_fault("error-notice", "A failure of the model is posted as if it were the agent's answer.")
class _ErrorAsAnswer(Rules):
    def failure_report(self, code: str, *, retryable: bool) -> tuple[str, Json]:
        return "chat", {}


@_fault("start-check", "A discussion can start with one agent.")
class _TeamOfOne(Rules):
    def smallest_team(self, source: str) -> int:
        return 1


@_fault("open-cap", "Any number of collaborations can be open.")
class _NoCap(Rules):
    def check_room_for_another(self, open_now: Sequence[Collaboration]) -> None:
        pass


@_fault("phase-guard", "Every action is allowed in every phase.")
class _AnyPhase(Rules):
    def check_phase(self, collaboration: Collaboration, *allowed: Phase) -> None:
        pass


@_fault("recap-before-approval", "A plan can be approved before its recap is posted.")
class _NoWaitForRecap(Rules):
    def check_recap_is_in(self, collaboration: Collaboration) -> None:
        pass


@_fault("one-executing", "Two collaborations from one channel can execute at once.")
class _SharedOrigin(Rules):
    def check_origin_is_free(self, collaboration: Collaboration, open_now: Sequence[Collaboration]) -> None:
        pass


@_fault("other-channels", "A collaboration that executes holds up those of every other channel.")
class _OneOrigin(Rules):
    def check_origin_is_free(self, collaboration: Collaboration, open_now: Sequence[Collaboration]) -> None:
        super().check_origin_is_free(
            collaboration,
            [replace(other, origin=collaboration.origin) for other in open_now if other is not collaboration],
        )


@_fault("edit-after-cancel", "After a cancel the agents work on, and their file changes stay pending.")
class _NeverCalledOff(Rules):
    def is_called_off(self, collaboration: Collaboration) -> bool:
        return False


@_fault("turn-order", "The first agent speaks twice in each round.")
class _TwoTurns(Rules):
    def speaking_order(self, team: Sequence[Speaker]) -> Sequence[Speaker]:
        return [team[0], *team]


@_fault("newcomers", "An agent that a member mentions is not called into the discussion.")
class _ClosedTeam(Rules):
    def newcomers(self, mentioned: Sequence[Speaker], team: Sequence[Speaker]) -> list[Speaker]:
        return []


@_fault("round-budget", "A discussion runs one round over its limit.")
class _ExtraRound(Rules):
    def has_round_left(self, discussion: Discussion, budget: Budget) -> bool:
        return discussion.round <= budget.rounds


@_fault("message-budget", "A discussion runs one message over its limit.")
class _ExtraMessage(Rules):
    def has_message_left(self, discussion: Discussion, budget: Budget) -> bool:
        return len(discussion.messages) <= budget.messages


@_fault("message-limit", "A discussion has no limit on its messages.")
class _EndlessMessages(Rules):
    def has_message_left(self, discussion: Discussion, budget: Budget) -> bool:
        return True


@_fault("failed-turn", "Planning stops for good when an agent's model fails.")
class _StopsAtFailure(Rules):
    def passes_the_floor(self, reply: Message | None) -> bool:
        return reply is not None


@_fault("objections", '"I agree" counts as agreement, whatever objection comes with it.')
class _DeafToObjections(Rules):
    def vote(self, reply: str) -> Vote:
        return "agrees" if "I agree" in reply else super().vote(reply)


@_fault("consensus", "One agent's agreement counts as everyone's.")
class _OneVote(Rules):
    def has_consensus(self, discussion: Discussion) -> bool:
        return "agrees" in discussion.votes.values()


@_fault("plan-parsing", "The dependencies in a plan are not read.")
class _NoDependencies(Rules):
    def read_tasks(self, text: str, team: Sequence[Speaker]) -> list[Task]:
        tasks = super().read_tasks(text, team)
        for task in tasks:
            task.dependencies = []
        return tasks


@_fault("plan-heading", "Task lines count as a plan only under a heading.")
class _HeadingRequired(Rules):
    def is_plan(self, text: str, tasks: Sequence[Task]) -> bool:
        return super().is_plan(text, tasks[:1])


@_fault("task-owners", "Every task goes to the first agent, whoever the plan names.")
class _OneOwner(Rules):
    def read_tasks(self, text: str, team: Sequence[Speaker]) -> list[Task]:
        tasks = super().read_tasks(text, team)
        for task in tasks:
            task.owner = team[0]
        return tasks


@_fault("plan-versions", "A revised plan stays at version 1.")
class _OneVersion(Rules):
    def next_version(self, plan: Plan) -> int:
        return 1


@_fault("cycle-check", "A plan whose tasks wait for each other is accepted.")
class _BlindToCycles(Rules):
    def find_cycle(self, tasks: Sequence[Task]) -> str:
        return ""


@_fault("prompt-leak", "A prompt carries the goals and plans of other open collaborations.")
class _Leak(Rules):
    def briefed_on(
        self, current: Collaboration, open_now: Sequence[Collaboration]
    ) -> Sequence[Collaboration]:
        return [current, *(other for other in open_now if other is not current)]


@_fault("workspace-gate", "Tasks go out before the workspace is confirmed.")
class _NoGate(Rules):
    def may_hand_out_tasks(self, collaboration: Collaboration) -> bool:
        return True


@_fault("dependency-waves", "A task goes out before those it depends on are completed.")
class _AllAtOnce(Rules):
    def is_ready(self, task: Task, collaboration: Collaboration) -> bool:
        return True


@_fault("task-status", 'The word "done" completes a task, even in "not done yet".')
class _DoneIsDone(Rules):
    def task_status(self, reply: str) -> TaskStatus:
        return "completed" if re.search(r"\bdone\b", reply, re.I) else super().task_status(reply)


@_fault("blocked-status", "A task that its owner reports as blocked counts as completed.")
class _NeverBlocked(Rules):
    def task_status(self, reply: str) -> TaskStatus:
        status = super().task_status(reply)
        return "completed" if status == "blocked" else status


@_fault("file-approval", "A proposed file change is written at once, without approval.")
class _NoApproval(Rules):
    def needs_approval(self, proposal: Proposal) -> bool:
        return False


@_fault("path-escape", "A file change outside the workspace is accepted.")
class _AnyPath(Rules):
    # Approval has a limit of its own, so even this writes nowhere but in the hub's home or the workspace.
    def target_of(self, path: str, workspace: Workspace) -> Path:
        return workspace.resolve(path)


@_fault("learning-opt-in", "Learnings are saved while learning is switched off.")
class _AlwaysLearning(Rules):
    def allows_learning(self, pack_enabled: bool, opted_in: bool) -> bool:
        return True


@_fault("learning-unasked", "A proposed learning is saved at once, without confirmation.")
class _LearnsUnasked(Rules):
    def asks_before_learning(self) -> bool:
        return False


@_fault("learning-scope", "A learning for one agent reaches another agent, as if it were global.")
class _EveryoneLearns(Rules):
    def reaches(self, learning: Learning, agent: Speaker, collaboration_id: str) -> bool:
        return True


@_fault("learning-search", "A search pays no heed to its words.")
class _IgnoresWords(Rules):
    def search(self, entries: list[Learning], query: str) -> list[Learning]:
        return super().search(entries, "")


@_fault("learning-forget", "A learning that I forget is kept.")
class _NeverForgets(Rules):
    def forgets(self, learning: Learning) -> bool:
        return False


@_fault("learning-readiness", "An agent counts as ready to be tuned with a single learning.")
class _AlwaysReady(Rules):
    def is_ready_to_tune(self, rows: int) -> bool:
        return rows > 0
