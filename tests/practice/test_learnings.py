"""Learnings: their gate, their routes, and how they reach a prompt."""

import uuid

import pytest


def switch(hub, *, pack, setting):
    hub.put("/api/packs/specialist-tuning", json={"enabled": pack}).raise_for_status()
    hub.put("/api/settings", json={"features": {"personal_learning_enabled": setting}}).raise_for_status()


def log_in_afresh(hub):
    hub.headers["X-NJ-Session"] = hub.write("/api/auth/session", username=uuid.uuid4().hex)["token"]


def save(hub, agent, content, **fields):
    return hub.write("/api/learnings", agent_id=hub.agent(agent), content=content, **fields)


def listed(hub, **query):
    return [entry["content"] for entry in hub.read("/api/learnings", **query)]


@pytest.fixture(autouse=True)
def learning_on(hub):
    switch(hub, pack=True, setting=True)
    for _ in range(2):  # with a single owner of learnings, a fresh user would be taken for that one
        log_in_afresh(hub)
        save(hub, "PlatformEngineer", "Someone else's")
    log_in_afresh(hub)
    yield
    switch(hub, pack=False, setting=False)
    del hub.headers["X-NJ-Session"]


@pytest.mark.parametrize(("pack", "setting"), [(True, False), (False, True)])
def test_both_the_pack_and_the_setting_are_needed(hub, pack, setting):
    switch(hub, pack=pack, setting=setting)
    assert hub.read("/api/packs")["packs"][0]["enabled"] is pack
    assert hub.read("/api/settings")["features"]["personal_learning_enabled"] is setting
    assert hub.get("/api/learnings").status_code == 403


def test_save_amend_and_forget(hub):
    entry = f"/api/learnings/{save(hub, 'Assistant', 'Be brief')['id']}"
    save(hub, "BackendEngineer", "Use tabs")
    assert hub.put(entry, json={"scope": "everywhere"}).status_code == 400
    hub.put(entry, json={"content": "Be very brief"})
    assert listed(hub, agent_id=hub.agent("Assistant")) == ["Be very brief"]
    assert [hub.delete(entry).status_code for _ in range(2)] == [200, 404]
    assert listed(hub) == ["Use tabs"]


def test_a_query_finds_what_reaches_the_agent(hub):
    save(hub, "Assistant", "Write logs as JSON", scope="global")
    save(hub, "Assistant", "Keep logs for a week")
    save(hub, "BackendEngineer", "Use tabs")
    found = hub.read("/api/learnings/query", q="LOGS", agent_id=hub.agent("BackendEngineer"))
    assert [each["content"] for each in found["results"]] == ["Write logs as JSON", "Use tabs"]


def test_an_import_adds_what_is_new_to_this_user(hub):
    save(hub, "Assistant", "Be brief")
    bundle = hub.write("/api/learnings/export")
    assert hub.write("/api/learnings/import", **bundle) == {"added": 0, "skipped": 1}
    log_in_afresh(hub)
    assert listed(hub) == []
    assert hub.post("/api/learnings/import", json={"entries": [*bundle["entries"], {}]}).status_code == 400
    assert hub.write("/api/learnings/import", **bundle) == {"added": 1, "skipped": 0}


def test_a_prompt_carries_the_learnings_in_its_scope(hub, model):
    save(hub, "Assistant", "for-assistant")
    save(hub, "Assistant", "for-everyone", scope="global")
    save(hub, "Assistant", "for-a-team", scope="collaboration", collaboration_id="another")

    def remembered(agent):
        hub.ask("general", f"@{agent} hello")
        return [line for line in model.prompts("chat")[-1].splitlines() if line.startswith("- for-")]

    assert remembered("Assistant") == ["- for-assistant", "- for-everyone"]
    assert remembered("BackendEngineer") == ["- for-everyone"]
    log_in_afresh(hub)
    assert remembered("Assistant") == []


def test_asking_to_remember_proposes_and_saves_nothing(hub):
    channel = hub.channel("Assistant")
    hub.ask(channel, "@Assistant remember that I prefer tabs")
    action = hub.messages(channel)[-2]["metadata"]["client_action"]
    assert (action["type"], action["agent_name"]) == ("learning_proposal", "Assistant")
    assert action["draft"] == "I prefer tabs"
    assert listed(hub) == []


def test_an_expert_is_ready_once_there_is_enough_material(hub):
    agent = hub.agent("DatabaseSpecialist")
    for number in range(10):
        assert hub.read("/api/lora/train/expert-context", agent_id=agent)["ready"] is False
        save(hub, "DatabaseSpecialist", f"Rule {number}")
    assert hub.read("/api/lora/train/expert-context", agent_id=agent)["ready"] is True
    assert hub.read("/api/learnings/stats", agent_id=agent)["learning_count"] == 10
