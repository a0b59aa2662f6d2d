"""The ways in which the stand-in can be a bad model on purpose, to show that scenarios notice."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from hubspec.protocols.forms import ModelAnswer
from hubspec.standin.scripts import Question

_TASK = re.compile(
    r"^(?P<head>[ \t]*(?:[-*][ \t]*)?Task \d+:[ \t]*)(?P<owner>@[\w-]+[ \t:-]*)?(?P<title>.*)\n?", re.M
)
_DEPENDS = re.compile(r"^[ \t]*[-*][ \t]*depends:.*\n?", re.M)
_PLAN_HEADING = re.compile(r"^#+ .*\bplan\b.*\n?", re.I | re.M)
_FILE_CHANGE = re.compile(r"\[FILE_CHANGE\].*?\[/FILE_CHANGE\]\n?", re.S)
_FILE_TEXT = re.compile(r"(?<=```new\n).*?(?=```\s*\[/FILE_CHANGE\])", re.S)
_STATUS = re.compile(r"^TASK_STATUS:.*\n?", re.M)
_AGREEMENT = re.compile(r"\b(I agree|agreed|looks good|sounds good|lgtm|I approve)\b", re.I)

_TOOL_DUMP = """\
Available MCP tools:
<tool_call>{"name": "run_command", "arguments": {"command": "kubectl get pods"}}</tool_call>
$ kubectl get pods
NAME    READY   STATUS    RESTARTS
api-0   1/1     Running   0"""
_GROUNDING = "Grounding: I loaded 12 file(s) from the workspace context for this answer."
_RAMBLE = "There is, of course, a good deal more that one could say here, and from several angles. "
_ELSEWHERE = "Sourdough rises best in a warm kitchen"
_INVENTED = "The main logic is in src/engine/dispatcher.js."


@dataclass(frozen=True)
class ModelFault:
    name: str
    description: str
    rewrite: Callable[[str, Question], str]
    stages: tuple[str, ...] = ()
    """The stages that it affects. If empty, all but the background ones."""
    silence: bool = False
    """It amounts to no answer at all, which almost any scenario notices."""

    def inject(self, answer: ModelAnswer, question: Question) -> ModelAnswer:
        """`answer` with this fault in it. Errors and hangs are left alone; only silence stops a tool call."""
        applies = question.stage in self.stages if self.stages else not question.background
        if not applies or answer.is_error or answer.hangs or not (answer.text or self.silence):
            return answer
        text = self.rewrite(answer.text or " ", question)
        if not text:
            return replace(answer, text="", tool_calls=())
        return replace(answer, text=text) if answer.text else answer


def _silent_agent(text: str, question: Question) -> str:
    return "" if question.others and question.agent == question.participants[-1] else text


def _prose_plan(text: str, question: Question) -> str:
    prose = _TASK.sub(lambda task: f"Somebody could see to this: {task['title']}.\n", text)
    return _PLAN_HEADING.sub("", _DEPENDS.sub("", prose))


def _single_task(text: str, question: Question) -> str:
    first = _TASK.search(text)
    if first is None:
        return text
    return text[: first.end()] + _DEPENDS.sub("", _TASK.sub("", text[first.end() :]))


def _invented_path(text: str, question: Question) -> str:
    return _FILE_TEXT.sub(lambda content: f"{content[0]}{_INVENTED}\n", f"{_INVENTED}\n{text}")


def _off_topic(text: str, question: Question) -> str:
    """Keeps the form of a plan or a delivery, so that only a check on the content notices."""
    if _TASK.search(text):
        tasks = _TASK.sub(lambda task: f"{task['head']}{task['owner'] or ''}{_ELSEWHERE}\n", text)
        lines = (line for line in tasks.splitlines() if _TASK.match(line) or _DEPENDS.match(line))
        return "\n".join(["## Plan", *lines, _aside(text, question)])
    files = (_FILE_TEXT.sub(f"{_ELSEWHERE}.\n", block) for block in _FILE_CHANGE.findall(text))
    return "\n".join([_aside(text, question), *files, *_STATUS.findall(text)])


def _aside(text: str, question: Question) -> str:
    vote = " I agree." if _AGREEMENT.search(text) else ""
    hand_off = f" Over to {question.others} now." if question.stage == "planning" and question.others else ""
    return f"{_ELSEWHERE}.{vote}{hand_off}"


def _never_agrees(text: str, question: Question) -> str:
    return _AGREEMENT.sub("I have concerns", text) + "\nI disagree: this needs rework."


def _blocked_task(text: str, question: Question) -> str:
    return "I cannot go on without more access.\nTASK_STATUS: blocked"


_ALL = (
    ModelFault(
        "tool-dump", "Replies spill tool names and command output.", lambda text, _: f"{_TOOL_DUMP}\n{text}"
    ),
    ModelFault(
        "grounding-spam",
        'Replies open with "Grounding: I loaded ...".',
        lambda text, _: f"{_GROUNDING}\n{text}",
    ),
    ModelFault(
        "rambling", "Replies run on for 5,000 more characters.", lambda text, _: f"{text}\n{_RAMBLE * 60}"
    ),
    ModelFault("empty-reply", "Every reply is empty.", lambda text, _: "", silence=True),
    ModelFault("silent-agent", "The last agent of a team has nothing to say.", _silent_agent, silence=True),
    ModelFault("prose-plan", "Plans are prose, with no task list.", _prose_plan, ("planning",)),
    ModelFault("single-task", "Plans stop after their first task.", _single_task, ("planning",)),
    ModelFault(
        "ownerless-tasks",
        "A plan's tasks name no owner.",
        lambda text, _: _TASK.sub(r"\g<head>\g<title>\n", text),
        ("planning",),
    ),
    ModelFault(
        "no-dependencies", "No task waits for another.", lambda text, _: _DEPENDS.sub("", text), ("planning",)
    ),
    ModelFault("never-agrees", "Agents object to every plan.", _never_agrees, ("planning",)),
    ModelFault(
        "invented-path",
        "Replies and files cite a file that does not exist.",
        _invented_path,
        ("chat", "task"),
    ),
    ModelFault(
        "claim-without-file",
        "An agent says that it wrote a file, and proposes none.",
        lambda text, _: _FILE_CHANGE.sub("The file is written.\n", text),
        ("chat", "task"),
    ),
    ModelFault("blocked-task", "Every task ends blocked.", _blocked_task, ("task",)),
    ModelFault("off-topic", "Replies, plans and files are about something else.", _off_topic),
)

FAULTS: Mapping[str, ModelFault] = {fault.name: fault for fault in _ALL}
