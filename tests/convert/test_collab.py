"""Each collab and learning action and field, converted and then run."""

import pytest

REPORT = "collabs/<collab-id>/notes.md"
OLD_OUTPUT = "fixtures/old/collabs/12345678-1234-4234-8234-123456789012"
FILES = {f"{OLD_OUTPUT}/README.md": "old", "fixtures/old/README.md": "A project"}


def step(action, **fields):
    return {"action": action, **fields}


def planned(*steps, goal="write notes.md about README.md", flags="--rounds 1 --messages=4", **more):
    start = [step("wait_phase", phase="reviewing", timeout=20), step("wait_planning_recap", timeout="20s")]
    return {
        "agents": "@SoftwareArchitect @BackendEngineer",
        "collaborate": {"flags": flags, "goal": goal},
        "steps": [*start, *steps],
        **more,
    }


def worked(*steps, **more):
    return planned(step("approve_plan"), step("workspace_ack"), step("wait_tasks"), *steps, **more)


def delivered(**fields):
    return worked(step("approve_file_changes"), step("assert_files", **{"path": "notes.md", **fields}))


def bound(*steps, **workspace):
    return planned(*steps, workspace={"fixture": "minimal-repo", "workspace_flag": True, **workspace})


def taught(*steps, **more):
    post = {
        "agent_id": "a1",
        "agent_name": "BackendEngineer",
        "agent_type": "backend",
        "content": "Use JSON logs",
    }
    steps = [{"type": "setup_pack"}, {"type": "post_learning", **post, **more}, *steps]
    return {"setup": {"enable_personal_learning": True}, "steps": steps}


def lesson(kind, **fields):
    return {"type": kind, **fields}


PLAN = {
    "min_tasks": 2,
    "max_tasks": 2,
    "tasks_have_assignee": True,
    "assignee_min_tasks": {"BackendEngineer": 1},
    "title_none_match": ["notes.md"],
    "task_none_match": ["^notes"],
    "content_any_match": ["notes", r"task \d"],
    "content_none_match": ["index"],
    "tasks_have_file_deliverable": True,
}
CLEAN = dict.fromkeys(
    [
        "require_task_status",
        "deny_task_status_blocked",
        "deny_json_discussion",
        "deny_suggested_stack_commands",
        "deny_generation_errors",
        "allow_recovered_generation_errors",
        "deny_failed_command_output",
    ],
    True,
)
CONTENT = {
    "must_exist": True,
    "min_bytes": 20,
    "deny_task_status": True,
    "contains": "README.md",
    "contains_all": ["^# notes", "tests"],
    "content_any_match": ["nothing", "zebra"],
    "content_none_match": ["zebra"],
    "min_markdown_bullets": 2,
    "llm_judge": {"enabled": True, "criteria": "is grounded"},
}
REMEMBER = lesson("send", content="@Assistant remember that I like tea")

CASES = {
    "planning": (
        planned(
            step(
                "wait_discussion",
                min_per_agent=1,
                max_total=2,
                accept_participation=False,
                nudge_agents=["A"],
            ),
            step("assert_plan", **PLAN),
            step(
                "assert_messages",
                any_match=["agree", "zebra"],
                all_match=["plan", "thanks"],
                phase="planning",
            ),
            step("assert_messages", types=["collaboration_discussion"], none_match=["up first"]),
            step("assert_messages", include_system_discussion=True, any_match=["up first"]),
            step(
                "assert_collab", phase="reviewing", phase_in=["planning", "reviewing"], tasks_dispatched=False
            ),
            step("assert_collab", source_repo_path_empty=True, workspace_acknowledged=False),
            step("send", content="/cancel-plan <collab-id>", timeout=5),
            step("assert_messages", deny_file_change_after_cancel=True),
            goal="write notes.md about README.md, says @nobody",
        ),
        None,
    ),
    "quiet-agent": (
        planned(step("wait_discussion", required_agents=["BackendEngineer"], min_per_agent=3)),
        "not at least 3",
    ),
    "few-turns": (planned(step("wait_discussion", min_total=3)), "2 turns, not at least 3"),
    "prefix": (
        planned(step("assert_plan", title_none_match=["x", "WRITE notes"])),
        'starts with "WRITE notes"',
    ),
    "task-text": (planned(step("assert_plan", task_none_match=["notes"])), 'Task 2 contains "notes"'),
    "plan-text": (planned(step("assert_plan", content_any_match=["notes", r"\bzebra"])), "does not match"),
    "file-tasks": (
        planned(step("assert_plan", tasks_have_file_deliverable=True, min_file_tasks=3)),
        "with a file to deliver, not at least 3",
    ),
    "wrong-phase": (
        planned(step("assert_collab", phase_in=["planning", "executing"])),
        "in the reviewing phase",
    ),
    "no-such-phase": (
        planned(step("assert_messages", since_phase="executing", none_match=["x"])),
        "no agent message in the executing phase",
    ),
    "not-cancelled": (
        planned(step("assert_messages", deny_file_change_after_cancel=True)),
        "cancelled phase",
    ),
    "no-source": (planned(step("assert_collab", source_repo_path_nonempty=True)), "no source folder"),
    "unconfirmed": (planned(step("assert_collab", workspace_acknowledged=True)), "is not confirmed"),
    "undispatched": (planned(step("assert_collab", tasks_dispatched=True)), "none that has been handed out"),
    "no-warning": (bound(step("assert_collab", expect_workspace_warning=True)), "none that matches"),
    "warning": (
        bound(
            step("assert_collab", expect_workspace_warning=True, source_repo_path_empty=True), path=OLD_OUTPUT
        ),
        None,
    ),
    "bound": (
        bound(
            step("approve_plan"),
            step("assert_collab", workspace_acknowledged=True, tasks_dispatched=True),
            step("assert_collab", source_repo_path_nonempty=True),
            step(
                "approve_file_changes", min_approved=0, target_rel="notes.md", from_discussion_fallback=True
            ),
            path_env="NOT_SET_ANYWHERE",
            outline=True,
            open_files=["README.md"],
        ),
        None,
    ),
    "worktree": (
        planned(
            step("approve_plan"),
            step("workspace_ack", source_repo_path="scenarios/fixtures/old"),
            step("wait_tasks", status="blocked", min_completed=2),
            step("assert_collab", source_repo_path_nonempty=True),
            flags=["--worktree", "--rounds", 1],
        ),
        None,
    ),
    "delivery": (
        worked(
            step("wait_tasks", settle_only=True),
            step("assert_messages", **CLEAN),
            step(
                "approve_file_changes",
                path_contains="NOTES",
                expect_path="notes.md",
                require_hub_approval=True,
            ),
            step("assert_deliverable", path="notes.md", **CONTENT),
            step("assert_files", path="missing.md", path_alternatives=["notes.md"], min_bytes=5),
            step("assert_files", path="missing.md", must_not_exist=True),
            step("assert_files", path="missing.md", must_exist=False, contains="x"),
            step("send", content="/collab-status <collab-id>"),
            expect_deliverables=[{"path": "notes.md", "min_bytes": 9999}],
        ),
        None,
    ),
    "few-tasks": (worked(step("wait_tasks", min_completed=3, all_match=False)), "2 completed tasks"),
    "other-change": (worked(step("approve_file_changes", path_match="other")), "0 such file changes"),
    "small": (delivered(min_bytes=9999), "not at least 9999"),
    "case": (delivered(contains="readme.md"), "does not contain the exact text"),
    "bullets": (delivered(min_markdown_bullets=9), "2 bullet points"),
    "nowhere": (delivered(path=REPORT, path_any_in_collab=True), "No file like"),
    "root": (delivered(root="docs"), '"docs/notes.md" was not delivered'),
    "question": (
        worked(
            step("approve_file_changes"),
            step("assert_files", path="notes.md", any_match=["notes"]),
            expect_deliverables=[{"path": "notes.md", "for_question": {"any_match": ["zebra"]}}],
        ),
        'does not contain "zebra"',
    ),
    "unchecked": (worked(expect_deliverables=[{"path": "notes.md"}]), "waits for approval"),
    "stubs": (
        worked(step("assert_deliverable_stubs", min_stubs=2, skip_names=["a.md"])),
        "The team works in",
    ),
    "blocked": (
        planned(
            step("setup_pack", pack_id="specialist-tuning"),
            step("send", content="Carry on", channel="general"),
            step("wait_discussion", min_total=0),
            setup={
                "action": "executing_blocker",
                "goal": "hold on",
                "flags": ["--rounds", "1"],
                "channel": "b",
            },
        ),
        None,
    ),
    "learned": (
        taught(
            lesson("assert_learnings", agent_id="a1", scope="global", any_match="JSON"),
            lesson("assert_learning_query", agent_id="assistant-agent", q="logs", any_match="JSON"),
            lesson("assert_learning_query", channel="lobby"),
            lesson("export_import_learnings", min_skipped=1, expect_skipped=1),
            lesson("assert_expert_context", agent_id="a1", ready=False, tag_pattern="^nj-backend"),
            lesson("forget_learning", agent_id="a1", content_match="JSON"),
            scope="global",
            category="workflow",
        ),
        None,
    ),
    "learned-case": (taught(lesson("assert_learnings", any_match="json")), "exact text"),
    "learned-elsewhere": (
        taught(
            lesson("assert_learnings", collaboration_id="c2"), collaboration_id="c1", scope="collaboration"
        ),
        "lists 0 learnings",
    ),
    "learned-again": (taught(lesson("export_import_learnings", min_added=1)), "added 0 learnings"),
    "learned-tag": (
        taught(lesson("assert_expert_context", agent_id="a1", tag_pattern="NJ")),
        "does not match",
    ),
    "proposal": (
        taught(
            REMEMBER,
            lesson("wait_reply", timeout_sec=20, learning_proposal=True),
            lesson("wait_reply"),
            lesson("assert_learning_proposal", agent_name="Assistant"),
        ),
        None,
    ),
}
NOTES = [
    ("planning", "nudge_agents; hubspec never nudges"),
    ("planning", "One of any_match is enough"),
    ("planning", "tasks_dispatched false"),
    ("bound", "from_discussion_fallback; hubspec never writes a deliverable"),
    ("bound", "open_files; an outline has no open files"),
    ("delivery", "settle_only"),
    ("delivery", "allow_recovered_generation_errors"),
    ("delivery", "llm_judge"),
    ("blocked", "flags; the other collaboration is a runbook"),
    ("blocked", "at least 0 messages"),
    ("learned", 'channel "lobby"'),
]
PHRASES = """
    Feature: What the practice hub's scripted team cannot show through a converted file

      Background:
        Given a runbook with these tasks:
          | owner   | task                |
          | Backend | Write docs/notes.md |
        When I approve the plan
        And I confirm the workspace
        And I approve 1 file change

      Scenario: counted
        Then the agents have written 1 file like "docs/*.md" besides "README.md"
        And the team works in the folder "."
        And at most 0 tasks are blocked

      Scenario: miscounted
        Then the agents have written 1 file like "*.md" besides "README.md" and "notes.md"
"""


@pytest.fixture(scope="module")
def moved(move):
    return move(
        {name: sample for name, (sample, _) in CASES.items()}, {**FILES, "features/own.feature": PHRASES}
    )


@pytest.mark.parametrize("name", CASES)
def test_a_check_keeps_its_meaning(moved, name):
    moved.expect(name, CASES[name][1])


@pytest.mark.parametrize(("name", "note"), NOTES)
def test_nothing_is_dropped_silently(moved, name, note):
    moved.expect_note(name, note)


def test_written_files_are_counted(moved):
    assert moved.ran.outcome("counted") == "passed", moved.ran.message("counted")
    assert "wrote 0 files" in moved.ran.message("miscounted")


def test_the_blocker_executes_beside_the_collaboration(moved):
    phases = [each["phase"] for each in moved.ran.transcript("blocked")["transcripts"][0]["collaborations"]]
    assert phases == ["reviewing", "executing"]
