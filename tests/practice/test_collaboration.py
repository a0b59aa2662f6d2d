"""The rules of a collaboration, above all those that the real beta.12 gets wrong."""

import pytest

from hubspec.practice import FAULTS
from hubspec.practice.agents import Roster
from hubspec.practice.plans import read_tasks
from hubspec.practice.replies import task_status, vote
from hubspec.practice.rules import Rules


def reviewed(hub, collaboration):
    return hub.snapshot(collaboration, planning_recap_status="complete")


def speakers(snapshot):
    return "".join(said["from"]["name"][0] for said in snapshot["discussion"]["messages"])


def test_approval_opens_with_the_recap(hub, model):
    model.answers["recap"] = model.held("In short.")
    collaboration = hub.collaborate()
    hub.snapshot(collaboration, phase="reviewing")
    assert hub.command(f"/approve-plan {collaboration}").startswith("❌ recap in progress")
    model.released.set()
    assert reviewed(hub, collaboration)["planning_recap"] == "In short."
    assert hub.command(f"/approve-plan {collaboration}").startswith("✅")
    assert "expected reviewing" in hub.command(f"/approve-plan {collaboration}")


@pytest.mark.parametrize(("flags", "order"), [("--rounds 2", "BSBS"), ("--messages 3", "BSB")])
def test_agents_take_turns_until_a_budget_is_spent(hub, model, flags, order):
    model.answers["review"] = "I agree with some of it, but I have concerns."
    snapshot = reviewed(hub, hub.collaborate(flags))
    assert (speakers(snapshot), snapshot["discussion"]["status"]) == (order, "budget_exhausted")


def test_a_silent_agent_loses_its_turn(start_hub, model):
    hub = start_hub(PRACTICE_HUB_MODEL_TIMEOUT="0.2")
    model.answers["planning"] = model.held("Too late.")
    collaboration = hub.collaborate("--rounds 1")
    hub.snapshot(collaboration, phase="reviewing")
    reports = [said for said in hub.messages(f"collab-{collaboration}") if said["type"] == "system_info"][:2]
    assert [(said["from"]["name"], said["metadata"]["error_code"]) for said in reports] == [
        ("BackendEngineer", "timeout"),
        ("SecurityReviewer", "timeout"),
    ]


def test_a_plan_with_a_cycle_is_refused_until_it_is_revised(hub, model):
    sound_plan = model.answers["planning"]
    model.answers["planning"] = sound_plan.replace("main.go", "main.go (depends: 2)")
    collaboration = hub.collaborate()
    reviewed(hub, collaboration)
    assert any(
        "Task 1 → Task 2 → Task 1" in said["content"] for said in hub.messages(f"collab-{collaboration}")
    )
    assert hub.command(f"/approve-plan {collaboration}").startswith("❌ dependency cycle")

    model.answers["planning"] = sound_plan
    hub.command(f"/revise-plan {collaboration} untangle it")
    snapshot = reviewed(hub, collaboration)
    assert (snapshot["plan"]["version"], speakers(snapshot)) == (2, "BS")
    assert "untangle it" in model.prompts("planning")[-1]
    assert hub.command(f"/approve-plan {collaboration}").startswith("✅")


def test_submitting_cuts_planning_short(hub, model):
    model.answers["review"] = model.held("Too late.")
    collaboration = hub.collaborate()
    hub.until(lambda: model.prompts("review"))
    hub.command(f"/submit-plan {collaboration}")
    assert speakers(reviewed(hub, collaboration)) == "B"


def test_open_collaborations_keep_apart(hub, model):
    hub.approved(goal="paint the lighthouse")
    model.calls.clear()
    same_channel, elsewhere = hub.collaborate(), hub.collaborate(channel=hub.channel())
    assert "maximum concurrent" in hub.command("/runbook @Assistant a fourth")
    reviewed(hub, same_channel)
    reviewed(hub, elsewhere)
    assert "already executing" in hub.command(f"/approve-plan {same_channel}")
    assert hub.command(f"/approve-plan {elsewhere}").startswith("✅")
    assert model.calls
    assert "lighthouse" not in str(model.calls)


def test_an_unfinished_task_holds_up_the_next_until_resumed(hub, model):
    model.answers["task"] = "This is not done yet."
    collaboration = hub.approved()
    hub.confirm(collaboration)
    hub.until(lambda: hub.snapshot(collaboration)["tasks"][0]["status"] == "in_progress")
    assert "prompt_dispatched" not in hub.snapshot(collaboration)["tasks"][1]
    assert "add --force" in hub.command(f"/complete-collab {collaboration}")

    model.answers["task"] = "Done."
    hub.command(f"/resume-plan {collaboration}")
    hub.snapshot(collaboration, phase="completed", session_recap_status="complete")
    assert len(model.prompts("task")) == 3
    assert hub.command(f"/complete-collab {collaboration}").startswith("✅")


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("@Assistant go", "At least 2 agents"),
        ("@Assistant @Nobody go", "Could not resolve enough agents"),
        ("@Assistant @ChatModerator", "Say what the goal is"),
        ("--bogus @Assistant @ChatModerator go", 'Unknown option "--bogus"'),
        ("--rounds @Assistant @ChatModerator go", "--rounds needs a whole number"),
        ("--rounds 0 @Assistant @ChatModerator go", "--rounds needs a whole number"),
        ("--repo relative @Assistant @ChatModerator go", "The workspace must be the absolute path"),
    ],
)
def test_a_bad_command_is_a_notice(hub, arguments, complaint):
    assert hub.command(f"/collaborate {arguments}").startswith(f"❌ {complaint}")
    assert hub.read("/api/collaborations") == []


def test_prose_about_tasks_is_not_a_task():
    plan = """
    1. **Task 1:** @Assistant - Draft notes.md
    - Task 2 (@ChatModerator): Check it (depends on Task 1)
    - Task 3: @Nobody: Publish
    - @Assistant knows this area best
    - Task 3 depends on task 1 and task 2
    - Task 1 can be started independently
    @ChatModerator what do you think?
    """
    tasks = read_tasks(plan, Roster("model").agents)
    assert [(task.title, task.owner and task.owner.name, len(task.dependencies)) for task in tasks] == [
        ("Draft notes.md", "Assistant", 0),
        ("Check it", "ChatModerator", 1),
        ("Publish", None, 2),
    ]


def test_tasks_need_no_numbers():
    first, second = read_tasks("- @Assistant: Draft\n- @Assistant: Check\n  - after: 1", [])
    assert (first.title, second.dependencies) == ("Draft", [first.id])


@pytest.mark.parametrize(
    ("read", "text", "meaning"),
    [
        (task_status, "I was stuck at first.\nTASK_STATUS: completed", "completed"),
        (task_status, "It is done.\n**TASK_STATUS:** blocked", "blocked"),
        (task_status, "No longer blocked, and finished.", "completed"),
        (task_status, "I haven't finished.", "in_progress"),
        (task_status, "I will report when it is done.", "in_progress"),
        (vote, "LGTM", "agrees"),
        (vote, "Nothing is agreed yet.", "undecided"),
        (vote, "Looks good, but I don’t agree.", "disagrees"),
    ],
)
def test_words_are_read_with_their_negations(read, text, meaning):
    assert read(text) == meaning


def test_each_fault_replaces_exactly_one_rule():
    assert len(FAULTS) >= 14
    for fault in FAULTS.values():
        [replaced] = [name for name in vars(type(fault.rules)) if not name.startswith("_")]
        assert hasattr(Rules, replaced), fault.name
