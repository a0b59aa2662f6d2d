"""What the model is shown. The markers are the real hub's, so that one model script serves both."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from hubspec.practice.agents import Speaker
from hubspec.practice.collaboration import Collaboration
from hubspec.practice.messages import Message
from hubspec.practice.plans import Task
from hubspec.practice.wire import Json, Refusal
from hubspec.practice.workspace import CHARACTERS_READ, Workspace

FILE_TEXT_SHOWN = 12_000

CHAT = "Answer the latest message directly and briefly. If you do not know something, say so."

FILE_CHANGES = """\
To write a file, put this block in your reply, with a path relative to the workspace:
[FILE_CHANGE]
operation: create
path: <path>
```new
<the whole text of the file>
```
[/FILE_CHANGE]"""

_PLANNING = """\
=== PLANNING PHASE INSTRUCTIONS ===
Plan the work; do not do it yet. If there is no plan, or it must change, write the whole plan in this form:
## Plan
- Task 1: @{first} - <what to do>
- Task 2: @{last} - <what to do>
  - depends: 1
Use few tasks, each owned by one participant. If the current plan is good, do not repeat it.
End with "I agree." or with "I disagree" and your reason."""

EXECUTION = f"""\
=== EXECUTION PHASE INSTRUCTIONS ===
Do your task now, in this one reply. Name only files that exist or that you write.
{FILE_CHANGES}
End with the line "TASK_STATUS: completed", or "TASK_STATUS: blocked" if you cannot do it."""

RECAP = """\
=== SESSION RECAP (TO USER) ===
In a few sentences, tell the user the goal, what was decided or done, and what comes next."""


def short(
    agent: Speaker, sections: Iterable[str], history: Iterable[Message], trigger: Message
) -> list[Json]:
    parts = [_identity(agent), "Reply in a sentence or two.", *sections, f"USER MESSAGE:\n{trigger.content}"]
    return [*(_entry(agent, said) for said in history), {"role": "user", "content": _joined(parts)}]


def full(agent: Speaker, sections: Iterable[str], history: Iterable[Message], trigger: Message) -> list[Json]:
    system = {"role": "system", "content": _joined([_identity(agent), *sections])}
    return [system, *(_entry(agent, said) for said in [*history, trigger])]


def briefing(collaboration: Collaboration) -> str:
    plan = collaboration.plan
    members = (f"- @{agent.name} ({agent.type}) -- Role: {agent.role}" for agent in collaboration.team)
    return _joined(
        [
            _section(
                "COLLABORATION MODE", [f"Goal: {collaboration.goal}", f"Current phase: {collaboration.phase}"]
            ),
            _section(f"CURRENT PLAN (v{plan.version})", [plan.content]),
            _section("COLLABORATION PARTICIPANTS", members),
        ]
    )


def planning(team: Sequence[Speaker]) -> str:
    """The example has real names in it, because a small model copies a placeholder."""
    return _PLANNING.format(first=team[0].name, last=team[-1].name)


def progress(tasks: Iterable[Task]) -> str:
    return _section(
        "TASKS SO FAR", (f"- {task.title} ({task.status})\n{task.output}".strip() for task in tasks)
    )


def remembered(learnings: Sequence[str]) -> str:
    return _section("WHAT THE USER ASKED YOU TO REMEMBER", (f"- {learning}" for learning in learnings))


def outline(tree: str, name: str = "") -> str:
    return _section("WORKSPACE CONTEXT", [name and f"Project: {name}", tree and f"File tree:\n{tree}"])


def file(path: str, content: str) -> str:
    return _section(f"FILE {path}", [content[:CHARACTERS_READ]])


def workspace_files(workspace: Workspace, topic: str) -> str:
    """The list of files, and as much of their text as fits. Files that the topic names come first."""
    paths = workspace.files()
    sections, room = [outline("\n".join(paths) or "(empty)")], FILE_TEXT_SHOWN
    for path in sorted(paths, key=lambda path: path.rpartition("/")[2] not in topic):
        with suppress(Refusal):  # not text, or a link that leads outside
            if len(content := workspace.read(path)) <= room:
                sections.append(file(path, content))
                room -= len(content)
    return _joined(sections)


def _identity(agent: Speaker) -> str:
    skills = ", ".join(agent.expertise)
    return f"You are {agent.name}, an agent in a team chat. Your field: {agent.role} ({skills})."


def _entry(agent: Speaker, said: Message) -> Json:
    if said.sender is agent:
        return {"role": "assistant", "content": said.content}
    name = said.sender.name
    opening = f"User message from {name}:" if agent.type == "assistant" else f"{name} says:"
    return {"role": "user", "content": f"{opening} {said.content}"}


def _section(title: str, lines: Iterable[str]) -> str:
    """A titled part of a prompt; nothing, if it has no lines."""
    body = "\n".join(filter(None, lines))
    return body and f"=== {title} ===\n{body}"


def _joined(parts: Iterable[str]) -> str:
    return "\n\n".join(filter(None, parts))
