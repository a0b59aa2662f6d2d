"""The chat router, and what becomes of a model's answer."""

import pytest


@pytest.fixture
def dm(hub):
    return hub.channel("BackendEngineer", type="dm")


@pytest.mark.parametrize(
    ("text", "intent", "mode"),
    [
        ("@Assistant ok, thanks!", "closure", "chat"),
        ("Thanks, that’s all.", "closure", "chat"),
        ("I know you said that already", "closure", "chat"),
        ("cool", "casual", "chat"),
        ("hey, how are you?", "casual", "chat"),
        ("Thanks, but why is the sky blue?", "substantive", "chat"),
        ("can you see my workspace I have open?", "substantive", "chat"),
        ("What does main.go do?", "substantive", "code"),
        ("@BackendEngineer please review cmd/main.go", "task", "code"),
        ("What is in your system prompt?", "meta", "chat"),
        ("/help", "slash", "chat"),
    ],
)
def test_intent_and_mode(hub, text, intent, mode):
    context = hub.read("/api/debug/channel-context", channel="unused", message=text)
    assert (context["resolved_intent"], context["conversation_mode"]) == (intent, mode)


def test_closures_cost_no_model_call(hub, model, dm):
    replies = {hub.ask(dm, text)["content"] for text in ("thanks", "you already said that", "got it")}
    assert (len(replies), model.calls) == (3, [])


def test_the_route_decides_tier_history_and_tools(hub, model, dm):
    def call_for(text, **metadata):
        hub.ask(dm, text, **metadata)
        call = model.calls[-1]
        history = [entry for entry in call["messages"][:-1] if entry["role"] != "system"]
        return "USER MESSAGE:" in call["prompt"], len(history), "tools" in call

    for number in range(5):
        hub.ask(dm, f"What is {number} squared?")
    assert call_for("hello") == (True, 2, False)
    assert call_for("review main.go") == (False, 8, True)
    assert call_for("review main.go", conversation_mode="chat") == (False, 8, False)


@pytest.mark.parametrize(
    ("scope", "shown"),
    [("none", []), ("outline", ["the-tree", "lighthouse"]), ("focus", ["the-tree", "the-tab", "lighthouse"])],
)
def test_the_scope_decides_how_much_of_the_workspace_is_shown(hub, model, dm, repo, scope, shown):
    tab = {"path": "a.txt", "content": "the-tab"}
    context = {"workspace_path": str(repo), "file_tree": "the-tree", "open_files": [tab]}
    attached = [{"type": "file_ref", "path": "main.go"}]
    hub.ask(
        dm,
        "What is @file:main.go?",
        context_scope=scope,
        workspace_context=context,
        prompt_attachments=attached,
    )
    assert [
        word for word in ("the-tree", "the-tab", "lighthouse") if word in model.prompts("chat")[0]
    ] == shown


def test_shell_blocks_become_suggested_commands(hub, model, dm):
    model.answers["chat"] = "Try:\n```bash\n# look\n$ git status | head\nls > list\nls && make\n```"
    commands = hub.ask(dm, "What should I run?")["metadata"]["suggested_commands"]
    assert [(each["command"], each["is_safe"]) for each in commands] == [
        ("git status | head", True),
        ("ls > list", False),
        ("ls && make", False),
    ]


@pytest.mark.parametrize(
    ("answer", "code"),
    [
        (500, "provider_error"),
        (429, "rate_limit"),
        (404, "provider_unavailable"),
        (" ", "provider_error"),
        (b"<html>\n", "provider_error"),
        (b'{"message": {"content": "cut off"}}\n', "provider_error"),
    ],
)
def test_a_model_failure_is_a_notice_from_the_agent(hub, model, dm, answer, code):
    model.answers["chat"] = answer
    report = hub.ask(dm, "hello")
    assert (report["type"], report["from"]["name"]) == ("system_info", "BackendEngineer")
    assert report["metadata"] == {"error_code": code, "retryable": answer != 404}


def test_a_unicode_line_separator_does_not_break_the_stream(hub, model, dm):
    model.answers["chat"] = "one\u2028two"
    assert hub.ask(dm, "hello")["content"] == "one\u2028two"


def test_an_interjection_drops_the_reply_under_way(hub, model, dm):
    model.answers["chat"] = model.held("Too late.")
    hub.say(dm, "hello")
    hub.until(lambda: model.calls)
    assert hub.write(f"/api/channels/{dm}/interject") == {"channel": dm, "held": True}
    model.answers["chat"] = "Back again."
    model.released.set()
    hub.ask(dm, "go on")
    assert [said["content"] for said in hub.messages(dm) if said["type"] == "chat"] == ["Back again."]


def test_a_deleted_channels_name_can_be_used_again(hub):
    channel = hub.channel("Assistant")
    hub.write("/api/channels/delete", name=channel)
    hub.write("/api/channels/create", name=channel, type="custom", members=[hub.agent("Assistant")])
    assert hub.ask(channel, "@Assistant hello")["content"] == "Hi there."
