"""The planning discussion: agents speak in turn until they agree or the budget is spent, then recap."""

from collections.abc import Iterator
from dataclasses import dataclass

from hubspec.practice import prompts
from hubspec.practice.agents import SYSTEM, Speaker
from hubspec.practice.collaboration import Collaboration, Discussion
from hubspec.practice.facilitator import Facilitator
from hubspec.practice.messages import Message
from hubspec.practice.rules import Rules
from hubspec.practice.turns import Background


@dataclass
class Planning:
    rules: Rules
    background: Background
    facilitator: Facilitator

    def begin(self, collaboration: Collaboration, headline: str) -> None:
        """Open a discussion with a whole budget and no votes."""
        self.background.stop(collaboration.id)
        discussion = Discussion(
            collaboration.description, {agent.id: "undecided" for agent in collaboration.team}
        )
        collaboration.phase, collaboration.plan.status = "planning", "draft"
        collaboration.discussion = discussion
        collaboration.recaps.clear()
        self.facilitator.announce(collaboration, headline, "collaboration_discussion")
        self.background.start(collaboration.id, self._discuss(collaboration, discussion))

    def conclude(self, collaboration: Collaboration, discussion: Discussion) -> None:
        """Put the plan up for review, and ask for the recap that opens approval."""
        plan = collaboration.plan
        if not plan.content and discussion.messages:
            turns = "\n\n".join(said.content for said in discussion.messages)
            plan.rewrite(turns, self.rules.next_version(plan), SYSTEM)
            tasks = self.rules.read_tasks(turns, collaboration.team)
            if self.rules.is_plan(turns, tasks) and not self.rules.find_cycle(tasks):
                collaboration.tasks = tasks
        collaboration.phase, plan.status = "reviewing", "proposed"
        request = self.facilitator.request_recap(collaboration, "planning")
        self.background.start(
            collaboration.id, self.facilitator.hear_recap(collaboration, "planning", request)
        )

    async def _discuss(self, collaboration: Collaboration, discussion: Discussion) -> None:
        for number, agent in enumerate(self._speakers(collaboration, discussion)):
            reply = await self._give_turn(collaboration, discussion, agent, opening=number == 0)
            if collaboration.phase != "planning" or not self.rules.passes_the_floor(reply):
                return
            if self.rules.has_consensus(discussion):
                discussion.status = "converged"
                break
            if not self.rules.has_message_left(discussion, collaboration.budget):
                break
        if discussion.status == "active":
            discussion.status = "budget_exhausted"
            text = f"📊 **Discussion limits reached** (`{collaboration.short_id}`) without agreement."
            self.facilitator.announce(collaboration, text)
        self.conclude(collaboration, discussion)

    def _speakers(self, collaboration: Collaboration, discussion: Discussion) -> Iterator[Speaker]:
        while True:
            for index, agent in enumerate(self.rules.speaking_order(collaboration.team)):
                discussion.turn_index = index
                yield agent
            if not self.rules.has_round_left(discussion, collaboration.budget):
                return
            discussion.round += 1
            discussion.turns_this_round.clear()

    async def _give_turn(
        self, collaboration: Collaboration, discussion: Discussion, agent: Speaker, *, opening: bool
    ) -> Message | None:
        text = _invitation(collaboration, agent, opening=opening)
        request = self.facilitator.address(collaboration, agent, "collaboration_discussion", text)
        files = collaboration.repository.files() if collaboration.repository else []
        sections = [prompts.outline("\n".join(files)), prompts.planning(collaboration.team)]
        async with self.facilitator.hear(collaboration, agent, request, sections) as reply:
            discussion.turns_this_round[agent.id] += 1
            if reply:
                discussion.messages.append(reply)
                self._call_in(collaboration, discussion, reply)
                self._adopt_plan(collaboration, reply)
                if (vote := self.rules.vote(reply.content)) != "undecided":
                    discussion.votes[agent.id] = vote
        return reply

    def _call_in(self, collaboration: Collaboration, discussion: Discussion, reply: Message) -> None:
        mentioned = self.facilitator.roster.mentioned(reply.content)
        for agent in self.rules.newcomers(mentioned, collaboration.team):
            discussion.votes[agent.id] = "undecided"
            self.facilitator.add_member(collaboration, agent)

    def _adopt_plan(self, collaboration: Collaboration, reply: Message) -> None:
        plan = collaboration.plan
        tasks = self.rules.read_tasks(reply.content, collaboration.team)
        is_new = reply.content != plan.content or collaboration.feedback
        if not (is_new and self.rules.is_plan(reply.content, tasks)):
            return
        plan.rewrite(reply.content, self.rules.next_version(plan), reply.sender)
        plan.cycle = self.rules.find_cycle(tasks)
        collaboration.tasks = [] if plan.cycle else tasks
        collaboration.feedback = ""
        text = f"🧩 Updated collaboration plan (v{plan.version}), proposed by @{reply.sender.name}."
        self.facilitator.announce(collaboration, text, "collaboration_plan", artifact_action="edit")
        if plan.cycle:
            text = f"❌ Plan v{plan.version} has a dependency cycle, so it cannot be approved: {plan.cycle}"
            self.facilitator.announce(collaboration, text, "system_info")


def _invitation(collaboration: Collaboration, agent: Speaker, *, opening: bool) -> str:
    if collaboration.feedback:
        feedback = f"**Feedback:** {collaboration.feedback}"
        ask = f"**Plan Revision Requested**\n{feedback}\nWrite the whole plan again."
    elif collaboration.plan.cycle:
        ask = f"Write the plan again without its dependency cycle: {collaboration.plan.cycle}"
    elif collaboration.plan.content:
        ask = "Say whether you agree with the current plan, or write a better one."
    else:
        # A small model follows a form best when it comes last and has a real name in it.
        form = f'Write each task on one line that starts like "- Task 1: @{agent.name} - ".'
        ask = f"Propose a plan for this goal: {collaboration.goal}\n{form}"
    if not opening:
        return f"Collaboration turn handoff: @{agent.name} -- {ask}"
    return f"@{agent.name} -- {ask}" if collaboration.feedback else f"@{agent.name} -- You're up first. {ask}"
