"""Slash commands. They run before the send is answered, and a refusal is a notice, not an HTTP error."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal, Self

from hubspec.practice.agents import Roster
from hubspec.practice.channels import Channels
from hubspec.practice.collaboration import Budget, Collaboration, Collaborations
from hubspec.practice.lifecycle import Lifecycle
from hubspec.practice.messages import Message, notice
from hubspec.practice.wire import Json, Refusal, text_at
from hubspec.practice.workspace import Workspace

MOST_ROUNDS = 10
MOST_MESSAGES = 50

_WITH_VALUE = re.compile(r"""(--rounds|--messages|--repo)(?:=|\s+|$)("[^"]*"|'[^']*'|\S*)\s*""")
_SWITCH = re.compile(r"(--workspace|--no-workspace|--worktree)()(?:\s+|$)")
# `collabs/<uuid>` holds an earlier collaboration's output.
_DELIVERABLES = re.compile(r"(^|/)collabs/[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}(/|$)", re.I)

_LEADING_MENTIONS = re.compile(r"^(@\w+[\s,]*)+")


@dataclass(frozen=True)
class Options:
    """The flags of /collaborate and /runbook, and the folder that they bind."""

    flags: dict[str, str]
    budget: Budget
    rest: str

    @classmethod
    def read(cls, text: str) -> Self:
        flags = {}
        while text.startswith("--"):
            flag = _WITH_VALUE.match(text) or _SWITCH.match(text)
            if flag is None:
                known = "--rounds, --messages, --repo, --workspace, --no-workspace and --worktree"
                raise Refusal(f'Unknown option "{text.split()[0]}". The options are {known}.')
            flags[flag[1]] = flag[2].strip("\"'")
            text = text[flag.end() :]
        budget = Budget(
            rounds=min(_count(flags, "--rounds", Budget.rounds), MOST_ROUNDS),
            messages=min(_count(flags, "--messages", Budget.messages), MOST_MESSAGES),
        )
        return cls(flags, budget, text)

    @property
    def binds_source(self) -> bool:
        return "--repo" in self.flags or "--workspace" in self.flags

    def source(self, metadata: Json) -> str:
        """The folder that came with the command, whether or not a flag binds it."""
        mode = text_at(metadata, "collab_source_mode")
        if "--no-workspace" in self.flags:
            return ""
        if "--repo" in self.flags:
            return self.flags["--repo"]
        if mode == "path":
            return text_at(metadata, "collab_source_path")
        return "" if mode == "none" else text_at(metadata, "workspace_context", "workspace_path")


def _count(flags: dict[str, str], flag: str, default: int) -> int:
    value = flags.get(flag, str(default))
    if not re.fullmatch(r"[1-9][0-9]{0,8}", value):
        raise Refusal(f'{flag} needs a whole number above zero, not "{value}".')
    return int(value)


@dataclass(frozen=True)
class Outcome:
    response: str = ""
    """Stored in place of the typed line. Without one, the line itself is stored."""
    about: Collaboration | None = None
    created: Collaboration | None = None


@dataclass
class Commands:
    roster: Roster
    channels: Channels
    collaborations: Collaborations
    lifecycle: Lifecycle

    def run(self, message: Message) -> Collaboration | None:
        """Carry the command out, and give the collaboration that it created, if any."""
        name, arguments = _first_word(message.content)
        try:
            if not (command := self._commands().get(name.lower())):
                raise Refusal(f"Unknown command: {name}\n/help lists the commands.")
            outcome = command(arguments, message)
        except Refusal as refusal:
            outcome = Outcome(f"❌ {refusal}")
        if outcome.response:
            message = notice(message.channel, outcome.response)
            message.metadata = outcome.about.stamp() if outcome.about else {}
        self.channels.post(message)
        return outcome.created

    def _commands(self) -> dict[str, Callable[[str, Message], Outcome]]:
        return {
            "/collaborate": partial(self._create, "discussion"),
            "/runbook": partial(self._create, "runbook"),
            "/submit-plan": partial(self._act, self.lifecycle.submit, "📋 **Plan Submitted**"),
            "/approve-plan": partial(self._act, self.lifecycle.approve, "✅ **Plan Approved**"),
            "/resume-plan": partial(self._act, self.lifecycle.resume, "▶️ **Plan Resumed**"),
            "/cancel-plan": partial(self._act, self.lifecycle.cancel, "🛑 **Collaboration Cancelled**"),
            "/revise-plan": self._revise,
            "/complete-collab": self._complete,
            "/collab-extend": self._extend,
            "/collab-task-done": self._complete_task,
            "/collab-status": self._status,
            "/pause-agent": partial(self._pause, True),
            "/unpause-agent": partial(self._pause, False),
            "/help": self._help,
        }

    def _create(self, source: Literal["discussion", "runbook"], arguments: str, message: Message) -> Outcome:
        options = Options.read(arguments)
        team, strangers = self.roster.mentioned(options.rest), self.roster.strangers(options.rest)
        fewest = self.lifecycle.rules.smallest_team(source)
        if len(team) < fewest and strangers:
            raise Refusal(f"Could not resolve enough agents. Unresolved: @{', @'.join(strangers)}")
        if len(team) < fewest:
            raise Refusal(f"At least {'2 agents' if fewest == 2 else '1 agent'} must be @mentioned.")
        if not (goal := _LEADING_MENTIONS.sub("", options.rest)):
            raise Refusal("Say what the goal is, after the mentions.")
        collaboration = Collaboration(
            goal=goal,
            description=options.rest,
            team=team,
            origin=message.channel,
            created_by=message.sender.name,
            budget=options.budget,
            source=source,
            execution_mode="worktree" if "--worktree" in options.flags else "sandbox",
            repository=self._repository(options, message),
        )
        self.lifecycle.create(collaboration)
        return Outcome(created=collaboration)

    def _repository(self, options: Options, message: Message) -> Workspace | None:
        path = options.source(message.metadata)
        if _DELIVERABLES.search(path):
            text = f"⚠️ Ignored the workspace `{path}`: it is another collaboration's deliverables folder."
            self.channels.post(notice(message.channel, text))
            return None
        if not (path and options.binds_source):
            return None
        if repository := Workspace.at(path):
            return repository
        raise Refusal(f"The workspace must be the absolute path of a folder, and `{path}` is not.")

    def _act(
        self, action: Callable[[Collaboration], None], headline: str, arguments: str, _: Message
    ) -> Outcome:
        collaboration = self.collaborations.typed_as(_first_word(arguments)[0])
        action(collaboration)
        return Outcome(f"{headline} (`{collaboration.short_id}`)", about=collaboration)

    def _revise(self, arguments: str, _: Message) -> Outcome:
        typed_id, feedback = _first_word(arguments)
        if not feedback:
            raise Refusal("Usage: /revise-plan ID FEEDBACK")
        self.lifecycle.revise(self.collaborations.typed_as(typed_id), feedback)
        return Outcome()

    def _complete(self, arguments: str, message: Message) -> Outcome:
        complete = partial(self.lifecycle.complete, force="--force" in arguments.split())
        return self._act(
            complete, "✅ **Collaboration Completed**", arguments.replace("--force", ""), message
        )

    def _extend(self, arguments: str, _: Message) -> Outcome:
        typed_id, rest = _first_word(arguments)
        collaboration, flags = self.collaborations.typed_as(typed_id), Options.read(rest).flags
        self.lifecycle.rules.check_phase(collaboration, "planning", "reviewing")
        rounds, messages = (int(flags.get(flag, 0)) for flag in ("--rounds", "--messages"))
        budget = collaboration.budget = Budget(
            rounds=min(collaboration.budget.rounds + rounds, MOST_ROUNDS),
            messages=min(collaboration.budget.messages + messages, MOST_MESSAGES),
        )
        caps = f"{budget.rounds} rounds, {budget.messages} agent messages"
        return Outcome(f"✅ **New caps:** {caps}", about=collaboration)

    def _complete_task(self, arguments: str, _: Message) -> Outcome:
        typed_id, number = _first_word(arguments)
        collaboration = self.collaborations.typed_as(typed_id)
        tasks = {str(place): task for place, task in enumerate(collaboration.tasks, 1)}
        if number not in tasks:
            raise Refusal(f'Task "{number}" not found. Usage: /collab-task-done ID NUMBER')
        self.lifecycle.complete_task(collaboration, tasks[number].id)
        return Outcome(f"✅ Task **{tasks[number].title}** marked complete.", about=collaboration)

    def _status(self, arguments: str, _: Message) -> Outcome:
        chosen = [self.collaborations.typed_as(arguments)] if arguments else self.collaborations.open()
        lines = [f"- `{each.short_id}` {each.phase}: {each.title}" for each in chosen]
        return Outcome("\n".join(["**Collaborations**", *lines]) if lines else "No active collaborations.")

    def _pause(self, paused: bool, arguments: str, _: Message) -> Outcome:
        name = arguments.removeprefix("@")
        if not (agent := self.roster.named(name)):
            raise Refusal(self.roster.not_found(name))
        agent.paused = paused
        return Outcome(f"@{agent.name} is {'paused' if paused else 'active'}.")

    def _help(self, _arguments: str, _message: Message) -> Outcome:
        return Outcome(f"**Available Commands:** {', '.join(self._commands())}")


def _first_word(text: str) -> tuple[str, str]:
    first, rest, *_ = [*text.strip().split(maxsplit=1), "", ""]
    return first, rest
