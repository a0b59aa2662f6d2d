"""Write a captured conversation as a scenario: what I did, with checks that fail where it went wrong."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from hubspec.authoring.capture.sources import Captured
from hubspec.checks import glossary
from hubspec.conversation import Collaboration, Kind, Message, Phase, Role, TaskStatus
from hubspec.convert import gherkin
from hubspec.convert.draft import Draft
from hubspec.errors import BadInput
from hubspec.profiles import Project
from hubspec.scene.cast import MENTION
from hubspec.secrets import mask
from hubspec.text.escaping import printable, printable_part, visible
from hubspec.text.folding import fold
from hubspec.text.reading import find
from hubspec.text.wording import count, join, shorten

LONGEST_REPLY = 1200
LONGEST_GOODBYE = 180
LONGEST_TURN = 3000
QUOTE_LENGTH = 70

_GOODBYE = re.compile(
    r"(?:@\S+ )?(?:ok(?:ay)?,? )?(?:thanks|thank you|thx|bye|goodbye)\b[^?]{0,30}", re.IGNORECASE
)


class _Draft(Draft):
    proposals = 0

    def propose(self, seen: str, check: str, *values: str) -> None:
        """Add a check that fails on the conversation, under a comment on what was seen there."""
        self.comment(f"Seen: {seen}.")
        self.then(check, *values)
        self.proposals += 1


@dataclass
class _Turn:
    question: Message
    heard: list[Message] = field(default_factory=list)

    @property
    def reply(self) -> str:
        return "\n\n".join(message.text for message in self.heard if message.is_answer)

    @property
    def is_command(self) -> bool:
        return self.question.text.startswith("/")


def as_feature(captured: Captured, project: Project, *, name: str, bad: Sequence[str] = ()) -> str:
    """`bad` is text that should not have been said."""
    said = [message.text for message in captured.messages if message.is_answer]
    for text in bad:
        if not any(find(text, each) for each in said):
            raise BadInput(f'No agent says "{text}" in this conversation, so that check would not fail.')
    draft = _Draft(Path(name), project)
    draft.name, draft.tags = name, ["captured"]
    draft.description = f"Captured from {captured.origin}. Each check under a comment fails on what was said."
    bad = [*bad, *captured.offending]
    if captured.collaboration:
        _write_collaboration(draft, captured, captured.collaboration, bad)
    else:
        _write_chat(draft, captured, bad)
    return printable(mask(draft.text()))


def _write_chat(draft: _Draft, captured: Captured, bad: Sequence[str]) -> None:
    turns = _turns(captured.messages)
    agents = list(dict.fromkeys(each.speaker for turn in turns for each in turn.heard)) or ["Assistant"]
    roles = list(map(captured.role_of, agents))
    private = len(agents) == 1 and not any(f"@{agents[0]}" in turn.question.text for turn in turns)
    draft.given("I am chatting with {}" if private else "I am in a channel with {}", gherkin.names(roles))
    mode = None
    for index, turn in enumerate(turns):
        now = turn.question.metadata.get("conversation_mode")
        if now in ("chat", "code", "collab") and now != mode:
            mode = now
            draft.arrange(f"the conversation is in {mode} mode")
        _say(draft, turn, captured, private=private)
        if not turn.is_command and (turn.heard or turn is turns[-1]):
            _check_turn(draft, turn, turns[:index], bad)
    if not draft.proposals and turns[-1].reply.strip():
        draft.comment(
            "Nothing stands out, so this only rules out the last reply. Say instead what it should contain."
        )
        draft.then("the reply does not contain {}", _opening(turns[-1].reply))


def _turns(messages: Sequence[Message]) -> list[_Turn]:
    turns: dict[str | None, _Turn] = {}
    for message in messages:
        if message.role is Role.USER and message.kind is not Kind.TOOL_RESULT:
            turns[message.id] = _Turn(message)
        elif turns and (message.is_answer or message.kind is Kind.ERROR):
            turns.get(message.reply_to, next(reversed(turns.values()))).heard.append(message)
    if not turns:
        raise BadInput("The user says nothing in this conversation, so there is nothing to replay.")
    return list(turns.values())


def _say(draft: _Draft, turn: _Turn, captured: Captured, *, private: bool) -> None:
    text = MENTION.sub(lambda found: f"@{captured.role_of(found[1])}", visible(turn.question.text))
    if turn.question.attachments:
        draft.comment(f"Left out: this message came with {join(turn.question.attachments)}.")
    if turn.is_command:
        draft.when("I send the command {}", text)
    elif private or MENTION.search(text) or not turn.heard:
        draft.when("I say {}", text)
    else:
        draft.when("I say {} to {}", text, gherkin.name(captured.role_of(turn.heard[0].speaker)))


def _check_turn(draft: _Draft, turn: _Turn, earlier: Sequence[_Turn], bad: Sequence[str]) -> None:
    errors = [message for message in turn.heard if message.kind is Kind.ERROR]
    if errors or not (turn.reply.strip() or any(message.tool_calls for message in turn.heard)):
        seen = f'the error "{shorten(errors[0].text, 80)}"' if errors else "no reply"
        draft.propose(seen, "the reply is not empty")
    elif turn.reply:
        before = draft.proposals
        longest = LONGEST_GOODBYE if _GOODBYE.fullmatch(turn.question.text) else LONGEST_REPLY
        _check_text(draft, "the reply", turn.reply, bad, longest=longest)
        if draft.proposals == before and any(fold(turn.reply) == fold(each.reply) for each in earlier):
            draft.propose("the same reply as before", "the reply does not contain {}", _opening(turn.reply))


def _write_collaboration(draft: _Draft, captured: Captured, state: Collaboration, bad: Sequence[str]) -> None:
    if state.raw.get("source") == "runbook":
        _start_runbook(draft, captured, state)
    else:
        _start_planning(draft, captured, state)
        _check_planning(draft, captured, state)
    if state.workspace_confirmed:
        _execute(draft, state)
    turns = [each.text for each in captured.messages if each.is_answer and each.kind is not Kind.RECAP]
    if turns:
        _check_text(draft, "the discussion", "\n\n".join(turns), bad, longest=LONGEST_TURN * len(turns))
    if not draft.proposals:
        raise BadInput(
            "Nothing looks wrong in this collaboration, so there is no check to propose.",
            cure='Name what should not have been said with --bad "TEXT".',
        )


def _start_runbook(draft: _Draft, captured: Captured, state: Collaboration) -> None:
    rows = [
        [captured.role_of(each.owner), each.title, ", ".join(map(str, each.after))] for each in state.tasks
    ]
    draft.given("a runbook with these tasks", table=[["owner", "task", "after"], *rows])


def _start_planning(draft: _Draft, captured: Captured, state: Collaboration) -> None:
    draft.given("a team of {}", gherkin.names(list(map(captured.role_of, state.team))))
    if state.rounds[1] and state.turns[1]:
        budget = f"{count(state.rounds[1], 'round')} and {count(state.turns[1], 'message')}"
        draft.given(f"the discussion is limited to {budget}")
    goal = str(state.raw.get("description") or state.goal)
    draft.when("I ask the team to {}", re.sub(r"^(?:@\S+\s+)+", "", goal))
    for message in captured.messages:
        if revision := re.fullmatch(r"/revise-plan \S+ (.+)", message.text, re.DOTALL):
            draft.then("the collaboration reaches the reviewing phase")
            draft.when("I ask for the plan to be revised with {}", revision[1])


def _check_planning(draft: _Draft, captured: Captured, state: Collaboration) -> None:
    spoke = {message.speaker for message in captured.messages if message.is_answer}
    if silent := [captured.role_of(agent) for agent in state.team if agent not in spoke]:
        draft.propose(f"{join(silent)} never spoke", "every agent speaks")
    if state.phase is Phase.PLANNING:
        draft.propose("planning did not end", "the collaboration reaches the reviewing phase")
    elif not state.tasks:
        draft.propose("the hub found no tasks", "the plan has at least 1 task")
    if not all(task.owner for task in state.tasks):
        draft.propose("a task without an owner", "every task has an owner")
    if state.planning_recap in ("pending", "failed"):
        draft.propose(f"the recap is {state.planning_recap}", "the recap is posted")


def _execute(draft: _Draft, state: Collaboration) -> None:
    if state.planning_recap == "complete":
        draft.then("the recap is posted")
    draft.when("I approve the plan")
    draft.when("I confirm the workspace")
    unfinished = [
        f"task {each.number} is {each.status}"
        for each in state.tasks
        if each.status is not TaskStatus.COMPLETED
    ]
    if unfinished:
        draft.propose(join(unfinished), "every task is completed")
    else:
        draft.then("every task is completed")


def _check_text(draft: _Draft, subject: str, text: str, bad: Sequence[str], *, longest: int) -> None:
    """Add each check that `text` fails. Each is tried with the matcher that a run would use."""
    covered = []
    for entry, unwanted in glossary.entries(draft.project).items():
        if quote := unwanted.find(text):
            covered.append(quote)
            draft.propose(f'{subject} has "{shorten(quote, 60)}"', f"{subject} is free of {entry}")
    for quote in dict.fromkeys(bad):
        if quote not in covered and find(quote, text):
            line = _opening(quote) if "\n" in quote else printable_part(quote)
            draft.propose(f"{subject} has this", f"{subject} does not contain {{}}", line)
    if len(text) > longest:
        check = f"{subject} is at most {longest} characters long"
        draft.propose(f"{subject} is {len(text)} characters long", check)


def _opening(text: str) -> str:
    """The first sentence, or as many of its words as make a short quotation."""
    sentence = re.split(r"(?<=[.!?])\s|\n", printable_part(text).strip())[0]
    return sentence if len(sentence) <= QUOTE_LENGTH else sentence[:QUOTE_LENGTH].rsplit(" ", 1)[0]
