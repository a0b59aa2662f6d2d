"""The hub reads and writes only inside a workspace, and writes only after approval."""

from pathlib import Path

import pytest


def propose(hub, model, repo, reply):
    """The channel's text after the agent has given this reply, and the changes then pending."""
    channel = hub.channel("BackendEngineer", type="dm")
    model.answers["chat"] = reply
    hub.ask(channel, "add a note", workspace_context={"workspace_path": str(repo)})
    return "\n".join(said["content"] for said in hub.messages(channel)), hub.read("/api/file-changes")


def approve(hub, change):
    return hub.post(f"/api/file-changes/approve/{change['id']}")


@pytest.fixture
def outside(tmp_path):
    (tmp_path / "outside").mkdir()
    return tmp_path / "outside"


def test_a_file_is_written_on_approval_and_only_once(hub, model, repo):
    text = "# Note\n```go\nfunc é() {}\n```\nEnd"
    said, [change] = propose(hub, model, repo, model.writing("docs/note.md", text))
    assert "FILE_CHANGE" not in said
    assert not (repo / "docs").exists()
    assert [approve(hub, change).status_code for _ in range(2)] == [200, 400]
    assert (repo / "docs/note.md").read_text(encoding="utf-8") == text


def test_an_edit_replaces_only_its_old_text(hub, model, repo):
    fences = "```old\nlighthouse\n```\n```new\nharbour\n```"
    edit = f"[FILE_CHANGE]\noperation: edit\npath: main.go\n{fences}\n[/FILE_CHANGE]"
    _, [change] = propose(hub, model, repo, edit)
    approve(hub, change)
    assert (repo / "main.go").read_text() == "package harbour\n"
    said, pending = propose(hub, model, repo, edit)
    assert "the text to replace is not in the file" in said
    assert pending == []


@pytest.mark.parametrize(
    "path", ["../outside/x", "{outside}/x", "link/x", "dangling", "a/../../x", "../repo2/x", ".", "", "a\0b"]
)
def test_a_path_that_leaves_the_workspace_is_not_registered(hub, model, repo, outside, path):
    (repo / "link").symlink_to(outside)
    (repo / "dangling").symlink_to(outside / "x")
    said, pending = propose(hub, model, repo, model.writing(path.format(outside=outside)))
    assert "was not registered" in said
    assert "I submitted" not in said
    assert pending == []


def test_a_link_made_after_the_proposal_is_not_followed(hub, model, repo, outside):
    _, [change] = propose(hub, model, repo, model.writing("docs/x"))
    (repo / "docs").symlink_to(outside)
    assert approve(hub, change).status_code == 400
    assert list(outside.iterdir()) == []


def test_the_path_escape_fault_stays_inside_the_home(start_hub, model, repo, outside):
    hub = start_hub(fault="path-escape")
    model.answers["task"] = lambda prompt: model.writing("../x" if "**Inspect" in prompt else outside / "x")
    collaboration = hub.approved()
    hub.confirm(collaboration)
    hub.snapshot(collaboration, phase="completed")
    assert [approve(hub, change).status_code for change in hub.read("/api/file-changes")] == [200, 400]
    assert (hub.home / "collaborations/x").exists()
    assert list(outside.iterdir()) == []


@pytest.mark.parametrize(
    ("path", "result"), [("main.go", "package lighthouse"), ("link", "Error: path outside workspace")]
)
def test_a_tool_reads_inside_the_workspace_only(hub, model, repo, outside, path, result):
    (outside / "private").write_text("private")
    (repo / "link").symlink_to(outside / "private")
    call = {"name": "read_file", "arguments": {"path": path}}
    answers = iter([{"tool_calls": [{"function": call}]}, "I looked."])
    model.answers["chat"] = lambda prompt: next(answers)
    channel = hub.channel("BackendEngineer", type="dm")
    reply = hub.ask(channel, "review main.go", workspace_context={"workspace_path": str(repo)})
    steps = [(step["name"], step["kind"]) for step in reply["metadata"]["tool_steps"]]
    assert steps == [("read_file", "start"), ("read_file", "error" if path == "link" else "result")]
    assert reply["content"] == "I looked."
    assert model.calls[-1]["messages"][-1]["content"].startswith(result)


def test_a_sandbox_is_read_when_its_tasks_go_out(hub, model, repo, outside):
    collaboration = hub.approved(workspace_context={"workspace_path": str(repo)})
    snapshot = hub.snapshot(collaboration)
    sandbox = Path(snapshot["working_directory"])
    assert hub.home in sandbox.parents
    assert not {"tasks_dispatched", "source_repo_path"} & set(snapshot)

    (sandbox / "late.txt").write_text("copied in late")
    (outside / "private").write_text("not for the model")
    (sandbox / "link").symlink_to(outside / "private")
    assert hub.confirm(collaboration).status_code == 204
    hub.snapshot(collaboration, phase="completed")
    assert "copied in late" in model.prompts("task")[0]
    assert "not for the model" not in model.prompts("task")[0]


@pytest.mark.parametrize(
    ("flags", "in_place"),
    [("--workspace", True), ("--repo '{repo}'", True), ("--workspace --worktree", False)],
)
def test_a_bound_source_needs_no_confirmation(hub, model, repo, flags, in_place):
    model.answers["task"] = model.writing("findings.md")
    collaboration = hub.approved(
        flags.format(repo=repo), collab_source_mode="path", collab_source_path=str(repo)
    )
    snapshot = hub.snapshot(collaboration, phase="completed", source_repo_path=str(repo))
    approve(hub, hub.read("/api/file-changes")[0])
    assert "package lighthouse" in model.prompts("task")[0]
    assert Path(snapshot["working_directory"], "findings.md").exists()
    assert (repo / "findings.md").exists() == in_place


def test_a_deliverables_folder_is_not_bound(hub, repo):
    folder = repo / "collabs/00000000-0000-4000-8000-000000000001"
    folder.mkdir(parents=True)
    collaboration = hub.collaborate(f"--repo {folder}")
    assert "source_repo_path" not in hub.snapshot(collaboration)
    assert hub.messages("general")[-2]["content"].startswith("⚠️ Ignored the workspace")


def test_cancelling_withdraws_changes_and_stops_the_agents(hub, model):
    late = model.held(model.writing("late.md"))
    model.answers["task"] = lambda prompt: (
        model.writing("early.md") if "**Inspect" in prompt else late(prompt)
    )
    collaboration = hub.approved()
    hub.confirm(collaboration)
    hub.until(lambda: len(model.prompts("task")) == 2)
    [early] = hub.read("/api/file-changes")

    with hub.socket(f"channel=collab-{collaboration}") as socket:
        hub.command(f"/cancel-plan {collaboration}")
        model.released.set()
        hub.until(lambda: '"thinking_status": "completed"' in socket.recv(20))
    assert hub.read("/api/file-changes") == []
    assert approve(hub, early).status_code == 400
