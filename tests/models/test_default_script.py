"""The shipped model, read as the practice hub reads it; and the faults that spoil it."""

import re

import pytest

from hubspec.errors import BadInput
from hubspec.practice.replies import split_proposals, task_status, vote
from hubspec.standin.faults import FAULTS

GOAL = "write findings.md about core/main.go"
PLAN = "- Task 1: @Ann - Read\n- Task 2: @Bob - Build\n  - depends: 1"


def tasks(reply):
    return re.findall(r"^- Task \d+: (?:@(\w+) - )?(.*)(?:\n  - depends: (\d))?", reply, re.M)


def test_chat_names_the_topic_and_calls_on_nobody(model, prompts):
    scenario = model.begin()
    assert '"what is a {{ goroutine }}"' in model.ask(prompts.chat("Ann", "@Ann what is a {{ goroutine }}?"))
    assert "Where is my order" in model.ask("Where is my order?", protocol="openai")
    assert [call.agent for call in scenario.calls] == ["Ann", "Assistant"]


def test_the_opener_gives_everyone_a_task_and_the_floor(model, prompts):
    reply = model.ask(prompts.planning("Bob", goal=f"@Ann @Bob @Cy {GOAL}", team=("Ann", "Bob", "Cy")))
    assert tasks(reply) == [
        ("Ann", "Study core/main.go", ""),
        ("Bob", "Review the risks in core/main.go", ""),
        ("Cy", "Write findings.md about core/main.go", "1"),
    ]
    assert (vote(reply), " @Ann and @Cy " in reply) == ("agrees", True)


@pytest.mark.parametrize(
    "goal", [f"ship it\n{PLAN}", " ".join(f"ship it {PLAN}".split())], ids=["lines", "joined"]
)
def test_tasks_in_the_goal_are_used(model, prompts, goal):
    assert tasks(model.ask(prompts.planning("Ann", goal=goal))) == tasks(PLAN)


def test_later_turns_agree_until_a_revision_is_asked_for(model, prompts):
    reply = model.ask(prompts.planning("Bob", plan=PLAN))
    assert (tasks(reply), vote(reply), " @Ann " in reply) == ([], "agrees", True)
    request = "**Plan Revision Requested**\n\n**Feedback:** add tests\n\nAgents, please revise the plan."
    revised = [tasks(model.ask(prompts.planning(agent, request, plan=PLAN))) for agent in ("Ann", "Bob")]
    assert revised == [[*tasks(PLAN), ("Ann", "add tests", "1")], []]


@pytest.mark.parametrize(
    ("title", "paths"),
    [
        ("Write findings.md", ["findings.md"]),
        ("Write a summary of core/main.go to docs/notes.md", ["docs/notes.md"]),
        ("Write a summary of core/main.go", []),
        ("Inspect core/main.go", []),
        ("Check**\n\n**Upstream completed work:**\n- **Write findings.md", []),
    ],
)
def test_a_task_delivers_the_file_that_it_names(model, prompts, title, paths):
    reply = model.ask(prompts.task("Bob", title, goal=GOAL))
    proposals = split_proposals(reply)[1]
    assert [proposal.path for proposal in proposals] == paths
    assert reply.endswith("TASK_STATUS: completed")
    for proposal in proposals:
        assert re.findall(r"[\w/]+\.\w+", proposal.new_text) == ["core/main.go"]


def test_another_agents_task_is_left_alone(model, prompts):
    scenario = model.begin()
    reply = model.ask(prompts.task("Ann", "Write findings.md", owner="Bob"))
    assert (scenario.calls[0].stage, task_status(reply)) == ("execution", "in_progress")
    assert not re.search("@|FILE_CHANGE", reply)


def delivered(reply):
    return "".join(proposal.new_text for proposal in split_proposals(reply)[1])


SYMPTOMS = {
    "tool-dump": ("chat", lambda reply: "kubectl" in reply),
    "grounding-spam": ("plan", lambda reply: reply.startswith("Grounding: I loaded")),
    "rambling": ("chat", lambda reply: len(reply) > 5000),
    "empty-reply": ("chat", lambda reply: not reply),
    "silent-agent": ("task", lambda reply: not reply),
    "prose-plan": ("plan", lambda reply: not tasks(reply) and "findings.md" in reply),
    "single-task": ("plan", lambda reply: len(tasks(reply)) == 1 and "depends" not in reply),
    "ownerless-tasks": ("plan", lambda reply: [task[0] for task in tasks(reply)] == ["", ""]),
    "no-dependencies": ("plan", lambda reply: [task[2] for task in tasks(reply)] == ["", ""]),
    "never-agrees": ("plan", lambda reply: vote(reply) == "disagrees"),
    "invented-path": ("task", lambda reply: "dispatcher.js" in delivered(reply)),
    "claim-without-file": ("task", lambda reply: not delivered(reply) and task_status(reply) == "completed"),
    "blocked-task": ("task", lambda reply: task_status(reply) == "blocked"),
    "off-topic": (
        "plan",
        lambda reply: len(tasks(reply)) == 2 and "findings" not in reply and vote(reply) == "agrees",
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_each_fault_shows_its_symptom_and_spares_the_background(start, prompts, fault):
    kind, symptom = SYMPTOMS[fault]
    prompt = {
        "chat": prompts.chat("Ann", "What is Go?"),
        "plan": prompts.planning("Ann", goal=GOAL),
        "task": prompts.task("Bob", "Write findings.md", goal=GOAL),
    }[kind]
    sound, faulty = start(), start(fault=fault)
    assert (symptom(sound.ask(prompt)), symptom(faulty.ask(prompt))) == (False, True)
    assert faulty.ask(prompts.summary) == sound.ask(prompts.summary)


def test_a_fault_strikes_queued_answers_too_and_only_where_it_says(start, prompts):
    model = start(fault="silent-agent")
    scenario = model.begin()
    scenario.answer(["Hi"])
    scenario.call_tool("look", {}, agent="Cy")
    assert model.complete(prompts.chat("Cy", "hello")).tool_calls
    asked = [prompts.planning("Ann"), prompts.planning("Bob"), prompts.chat("Bob", "hello")]
    assert list(map(model.ask, asked)) == ["Hi", "", "Hi"]


def test_a_misspelt_fault_is_refused(start):
    with pytest.raises(BadInput, match='Did you mean "tool-dump"'):
        start(fault="tooldump")
