"""Every decision of the hub, as one small method each. The rest of the package asks, and then acts."""

from collections.abc import Sequence
from pathlib import Path

from hubspec.practice import addressing, plans, replies, router
from hubspec.practice.agents import Speaker
from hubspec.practice.collaboration import Budget, Collaboration, Discussion, Phase, Plan
from hubspec.practice.learnings import Learning, words_shared
from hubspec.practice.messages import Message
from hubspec.practice.plans import Task
from hubspec.practice.replies import Proposal, TaskStatus, Vote
from hubspec.practice.router import Intent, Mode, Route, Scope
from hubspec.practice.wire import Json, Refusal
from hubspec.practice.workspace import Workspace

MOST_OPEN = 3
MOST_FOUND = {"global": 3, "agent": 5, "collaboration": 3}
ROWS_TO_TRAIN = 10


class Rules:
    # Chat

    def called_on(self, message: Message, present: Sequence[Speaker]) -> list[Speaker]:
        """Who answers a message that mentions somebody."""
        return [agent for agent in present if agent.id in message.mentions]

    def answers_in_thread(
        self, message: Message, parent: Message, present: Sequence[Speaker]
    ) -> list[Speaker]:
        called = self.called_on(message, present) if message.mentions else []
        return [agent for agent in present if agent is parent.sender or agent in called]

    def volunteers(self, message: Message, present: Sequence[Speaker]) -> list[Speaker]:
        return addressing.volunteers(message, present)

    def route(self, text: str, *, mode: str, scope: str, answered_before: bool, channel_type: str) -> Route:
        """`mode` and `scope` are what the client stated, if anything."""
        canned_reply = self.canned_reply(text, answered_before)
        intent = "closure" if canned_reply else self.intent(text)
        chosen_mode = self.mode(text, intent, mode or self.mode_of_channel(channel_type))
        return Route(intent, chosen_mode, self.scope(chosen_mode, scope), canned_reply)

    def canned_reply(self, text: str, answered_before: bool) -> str:
        return router.canned_reply(text, answered_before=answered_before)

    def intent(self, text: str) -> Intent:
        return router.intent(text)

    def mode(self, text: str, intent: Intent, stated: str) -> Mode:
        return router.MODES.get(stated) or router.likely_mode(text, intent)

    def mode_of_channel(self, channel_type: str) -> str:
        return "collab" if channel_type == "collaboration" else ""

    def scope(self, mode: Mode, stated: str) -> Scope:
        return router.SCOPES.get(stated, "none" if mode == "chat" else "focus")

    def wants_short_prompt(self, route: Route) -> bool:
        return route.intent in ("casual", "meta")

    def history_shown(self, route: Route, history: Sequence[Message]) -> Sequence[Message]:
        return history[-2:] if route.intent in ("casual", "meta") else history[-8:]

    def offers_tools(self, agent: Speaker, route: Route) -> bool:
        return agent.is_specialist and route.mode != "chat" and route.intent in ("substantive", "task")

    def failure_report(self, code: str, *, retryable: bool) -> tuple[str, Json]:
        """The type and metadata of the message in which an agent says that its model failed."""
        return "system_info", {"error_code": code, "retryable": retryable}

    # Phases

    def smallest_team(self, source: str) -> int:
        return 2 if source == "discussion" else 1

    def check_room_for_another(self, open_now: Sequence[Collaboration]) -> None:
        if len(open_now) >= MOST_OPEN:
            listed = ", ".join(f"`{other.short_id}` {other.phase}" for other in open_now)
            raise Refusal(f"maximum concurrent collaborations ({MOST_OPEN}) reached: {listed}")

    def check_phase(self, collaboration: Collaboration, *allowed: Phase) -> None:
        if collaboration.phase not in allowed:
            raise Refusal(f"collaboration is in {collaboration.phase} phase, expected {' or '.join(allowed)}")

    def check_recap_is_in(self, collaboration: Collaboration) -> None:
        recap = collaboration.recaps.get("planning")
        if recap and recap.status == "pending":
            raise Refusal(f"recap in progress: approval opens when @{recap.author.name} has posted it")

    def check_origin_is_free(self, collaboration: Collaboration, open_now: Sequence[Collaboration]) -> None:
        for other in open_now:
            if (
                other is not collaboration
                and other.phase == "executing"
                and other.origin == collaboration.origin
            ):
                raise Refusal(f"collaboration `{other.short_id}` is already executing in #{other.origin}")

    def is_called_off(self, collaboration: Collaboration) -> bool:
        """Whether its agents must stop, and what they proposed be withdrawn."""
        return collaboration.phase == "cancelled"

    # Planning

    def speaking_order(self, team: Sequence[Speaker]) -> Sequence[Speaker]:
        """Who speaks in one round."""
        return team

    def newcomers(self, mentioned: Sequence[Speaker], team: Sequence[Speaker]) -> list[Speaker]:
        """Who joins the team because a member mentioned them."""
        return [agent for agent in mentioned if agent not in team]

    def has_round_left(self, discussion: Discussion, budget: Budget) -> bool:
        return discussion.round < budget.rounds

    def has_message_left(self, discussion: Discussion, budget: Budget) -> bool:
        return len(discussion.messages) < budget.messages

    def passes_the_floor(self, reply: Message | None) -> bool:
        """Also when the model failed and there is no reply, so that planning always ends."""
        return True

    def vote(self, reply: str) -> Vote:
        return replies.vote(reply)

    def has_consensus(self, discussion: Discussion) -> bool:
        return all(vote == "agrees" for vote in discussion.votes.values())

    def read_tasks(self, text: str, team: Sequence[Speaker]) -> list[Task]:
        return plans.read_tasks(text, team)

    def is_plan(self, text: str, tasks: Sequence[Task]) -> bool:
        return plans.is_plan(text, tasks)

    def next_version(self, plan: Plan) -> int:
        return plan.version + 1

    def find_cycle(self, tasks: Sequence[Task]) -> str:
        return plans.find_cycle(tasks)

    def briefed_on(
        self, current: Collaboration, open_now: Sequence[Collaboration]
    ) -> Sequence[Collaboration]:
        """The collaborations that an agent is told about while it works on the current one."""
        return [current]

    # Execution

    def may_hand_out_tasks(self, collaboration: Collaboration) -> bool:
        return collaboration.acknowledged

    def is_ready(self, task: Task, collaboration: Collaboration) -> bool:
        return all(collaboration.task(earlier).status == "completed" for earlier in task.dependencies)

    def task_status(self, reply: str) -> TaskStatus:
        return replies.task_status(reply)

    def target_of(self, path: str, workspace: Workspace) -> Path:
        """The file that a proposal would change."""
        return workspace.locate(path)

    def needs_approval(self, proposal: Proposal) -> bool:
        return True

    # Learnings

    def allows_learning(self, pack_enabled: bool, opted_in: bool) -> bool:
        return pack_enabled and opted_in

    def asks_before_learning(self) -> bool:
        return True

    def reaches(self, learning: Learning, agent: Speaker, collaboration_id: str) -> bool:
        if learning.scope == "collaboration":
            return learning.collaboration_id == collaboration_id
        return learning.scope == "global" or learning.belongs_to(agent)

    def search(self, entries: list[Learning], query: str) -> list[Learning]:
        """The best few of each scope. As on the real hub, none is too far from the query."""
        ranked = sorted(entries, key=lambda entry: -words_shared(entry, query))
        return [
            entry
            for scope, most in MOST_FOUND.items()
            for entry in [each for each in ranked if each.scope == scope][:most]
        ]

    def forgets(self, learning: Learning) -> bool:
        """When the user deletes it."""
        return True

    def is_ready_to_tune(self, rows: int) -> bool:
        return rows >= ROWS_TO_TRAIN
