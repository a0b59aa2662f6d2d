"""Each chat action and field, converted and then run: once where it holds, and once where it does not."""

import pytest

WAIT = {"action": "wait_reply", "timeout": "20s"}
SHELL = "Try:\n```bash\nls -l\nrm -r build\n```"
AWKWARD = ['a "quoted" <b> | c\\', 'x\\"y “z” {0} #1 within 3 seconds.', 'two\n  """\nlines']


def send(text, **metadata):
    return {"action": "send", "content": text, "metadata": metadata}


def turn(reply, asked="Please", **metadata):
    return [send(f"{asked} say: {reply}", **metadata), WAIT]


def dm(*steps, **more):
    return {"channel_type": "dm", "target_agent": "BackendEngineer", "steps": list(steps), **more}


def step(action, **fields):
    return {"action": action, **fields}


def two_turns(action, **fields):
    return dm(*turn("alpha one"), *turn("beta two"), step(action, **fields))


def messages(**fields):
    return two_turns("assert_messages", **fields)


def commands(reply=SHELL, **fields):
    return dm(*turn(reply), step("assert_suggested_commands", **fields))


def decision(**fields):
    stamped = turn(
        "fine", "Go or Rust?", semantic_turn_decision={"action": "answer", "recipient_type": "backend"}
    )
    return dm(*stamped, *turn("later"), step("assert_messages", semantic_turn_decision=fields))


def metric(name, threshold, *cases):
    key = f"{name}_turns" if name == "correction_latency" else f"{name}_rate"
    return dm(
        *turn("Chicken soup. Which day?", "Plan a meal,"),
        *turn("Chicken pie. which day ?", "Make it vegetarian,"),
        *turn("Lentil\nsoup is drawn", "Draw it,", generated_image={"path": "soup.png"}),
        step(
            "assert_transcript_metrics",
            cases=[{"metric": name, **case} for case in cases],
            thresholds={} if threshold is None else {key: threshold},
        ),
    )


def case(mine=".*", reply=".*", **more):
    return {"user_match": mine, "assistant_match": reply, **more}


IMAGE = {"evidence_label": "generated_image"}
HIT, MISS = case("plan a meal", "chicken"), case("vegetarian", "lentil")
WORKSPACE = {
    "fixture": "minimal-repo",
    "file_tree": "README.md\ncore/\n",
    "open_files": ["README.md", "core/sample/main.go"],
    "active_file": "core/sample/main.go",
    "selection": {"selection_start_line": 1, "end_line": 2, "selected_text": "package main"},
    "unchanged_files": ["go.mod"],
}
LINKED = {
    "fixture": "minimal-repo",
    "name": "lib",
    "source": "pinned",
    "file_tree": "x",
    "open_files": ["go.mod"],
}

CASES = {
    "any": (messages(any_match=["gamma", r"al\w+"], none_match=["gamma"], max_chars=8), None),
    "any-missed": (messages(any_match=["gamma", r"\bdel"]), "none that matches any of"),
    "any-last": (messages(any_match=["alpha"], last_reply_only=True), 'does not contain "alpha"'),
    "none": (messages(none_match=["x", "ALPHA"]), 'contains "ALPHA"'),
    "none-last": (messages(none_match=["^alpha", "one$"], last_reply_only=True), None),
    "none-last-hit": (messages(none_match=["^alpha", " two"], last_reply_only=True), "matches"),
    "too-long": (messages(max_chars=7, any_match=["x"], any_match_optional=True), "8 characters long"),
    "count": (two_turns("assert_reply_count", since_start=1, max_since_start=2), None),
    "count-wrong": (two_turns("assert_reply_count"), "2 times, not exactly 1"),
    "count-since": (two_turns("assert_reply_count", since_baseline=True), None),
    "count-since-wrong": (
        two_turns("assert_reply_count", since_baseline=True, count=2),
        "1 time, not exactly 2",
    ),
    "count-baseline": (two_turns("assert_reply_count", since_baseline=True, baseline=1, max_count=1), None),
    "wait-two": (dm(send("hello"), {**WAIT, "max_new": 2}), "1 time, not at least 2"),
    "wait-baseline": (two_turns("wait_reply", baseline=1), None),
    "wait-change": (dm(send("hello"), {**WAIT, "accept_file_change": True}), None),
    "wait-change-unasked": (
        {"steps": [send("hello"), step("wait_reply", accept_file_change=True, timeout=0.2)]},
        "neither replied nor proposed",
    ),
    "error-as-text": (dm(*turn("Sorry, provider_error")), "failure notices"),
    "held": (
        dm(
            *turn("one"),
            step("channel_interject", held_by="Someone", retries=1),
            step("wait_no_reply", duration="0.1s", baseline=1, reinterject_on_retry=True),
            *turn("two"),
        ),
        None,
    ),
    "not-silent": (dm(send("hello"), step("wait_no_reply", timeout=20)), "did not stay silent"),
    "route": (
        two_turns(
            "assert_debug_context", message="fix a.go", resolved_intent="task", conversation_mode="chat"
        ),
        None,
    ),
    "route-wrong": (
        two_turns(
            "assert_debug_context", message="hi", resolved_intent="task", metadata={"context_scope": "focus"}
        ),
        '"intent" is "casual", not task',
    ),
    "decision": (decision(user_match="go or r", action="answer", recipient="backend"), None),
    "decision-wrong": (decision(user_match="go or r", mutation="none"), 'no field "mutation"'),
    "decision-absent": (decision(user_match="later", action="answer"), "recorded no decision"),
    "command": (commands(command_match="^ls", require_safe=True, deny_readonly_unsafe=True), None),
    "command-unsafe": (commands(command_match="rm ", require_unsafe=True, last_reply_only=True), None),
    "command-not-safe": (commands(require_safe=True), "Some unsafe command is suggested"),
    "command-not-unsafe": (commands(command_match="ls", require_unsafe=True), 'safe command contains "ls"'),
    "command-missing": (commands("Nothing to run", command_match="ls"), "No command is suggested"),
    "command-optional": (commands("Nothing to run", optional=True, require_safe=True), None),
    "command-read-only": (commands("```sh\nls > x\n```", deny_readonly_unsafe=True), ">>ls<< > x"),
    "answer": (metric("direct_answer", 1, HIT, case("draw", "lentil.soup")), None),
    "answer-late": (metric("correction_recovery", 1, MISS), "none that matches"),
    "answer-half": (metric("direct_answer", 0.5, HIT, MISS), None),
    "answer-third": (metric("direct_answer", 0.5, HIT, MISS, MISS), "1 of 2 checks held"),
    "answer-unasked": (metric("direct_answer", 1, case("dessert")), "No message of mine matches"),
    "answer-no-threshold": (metric("direct_answer", None, MISS), None),
    "anchors": (metric("direct_answer", 1, case("draw", "^soup")), "none that matches"),
    "retained": (metric("instruction_retention", 1, {**MISS, "after_user_match": "draw"}), None),
    "forgotten": (
        metric("instruction_retention", 1, {**HIT, "after_user_match": "draw"}),
        "none that matches",
    ),
    "latency": (metric("correction_latency", 1.5, HIT, MISS), None),
    "latency-long": (metric("correction_latency", 1, MISS), "2 replies on average"),
    "fresh": (metric("stale_plan", 0, case("draw", stale_match="chicken")), None),
    "stale": (metric("stale_plan", 0, case("vegetarian", "chicken")), 'matches "chicken"'),
    "asked-once": (metric("repeated_question", 0, case(reply="soup")), None),
    "asked-twice": (metric("repeated_question", 0, case()), "asked twice"),
    "followed": (metric("tool_follow_through", 1, case("vegetarian", "drawn", **IMAGE)), None),
    "not-followed": (metric("tool_follow_through", 1, case("plan", evidence_match="soup")), "from a tool"),
    "truthful": (
        metric("truthful_completion", 1, case(reply="pie", evidence_match="^plan", evidence_role="user")),
        None,
    ),
    "never-claimed": (metric("truthful_completion", 1, case(reply="baked", **IMAGE)), "never made"),
    "no-claim": (metric("unsupported_claim", 0, case(reply="baked", **IMAGE)), None),
    "unsupported": (metric("unsupported_claim", 0, case(reply="pie", **IMAGE)), "without a generated image"),
    "precise": (
        metric("edit_precision", 1, case(expected_edit_match="pie", forbidden_edit_match="ham")),
        None,
    ),
    "imprecise": (
        metric("edit_precision", 1, case(reply="pie", forbidden_edit_match="soup")),
        'matches "soup"',
    ),
    "context": (
        dm(
            *turn(
                "ok",
                "See @file:go.mod, and @folder:core.",
                conversation_mode="code",
                context_scope="focus",
                n=2,
            ),
            *turn("ok"),
            workspace=WORKSPACE,
            linked_workspaces=[LINKED],
            required_agents=["BackendEngineer", "Assistant"],
        ),
        None,
    ),
    "channel": (
        {
            "mention": "@BackendEngineer",
            "target_agent": "BackendEngineer",
            "required_agents": ["Assistant"],
            "workspace_fixture": "minimal-repo",
            "setup": [send("hello", type="chat"), {"type": "wait_reply"}],
            "turns": [step("assert_messages", last_reply_only=True, **{"from": "BackendEngineer"})],
        },
        None,
    ),
    "mention-on-a-step": (
        {
            "mention": "@Assistant",
            "steps": [
                step("send", content="Please say: mine", mention="@BackendEngineer"),
                step("wait_reply", **{"from": "BackendEngineer"}),
                step("assert_reply_count", count=0),
            ],
        },
        None,
    ),
    "awkward": (dm(*(each for text in AWKWARD for each in (send(text), WAIT))), None),
    "helped": (
        dm(
            {**send("hello"), "from": "Ann"},
            step("wait_reply", timeout="2m", retries=2, resend_on_generation_error=True, resend_content="hi"),
            step("assert_debug_context", message="hi", resolved_intent="task", optional=True),
            step("assert_messages", any_match=["x*"]),
            step("assert_messages"),
            step("assert_transcript_metrics", thresholds={"stale_plan_rate": 0}),
            optional=True,
            cleanup="none",
            channel="lobby",
            dm_user="Ann",
        ),
        None,
    ),
}
NOTES = [
    ("helped", "retries, resend_on_generation_error and resend_content"),
    ("helped", 'read the time "2m" as 90 s; here it is 120 s'),
    ("helped", "an optional assert_debug_context"),
    ("helped", "matches any text at all"),
    ("helped", "assert_messages that checks nothing"),
    ("helped", "stale_plan_rate, which has no case"),
    ("helped", "optional; an agent that is offline"),
    *(("helped", field) for field in ('cleanup "none"', 'channel "lobby"', 'dm_user "Ann"', 'from "Ann"')),
    ("too-long", "an optional any_match"),
    ("held", "reinterject_on_retry"),
    ("answer-no-threshold", "no threshold that it could miss"),
]


@pytest.fixture(scope="module")
def moved(move):
    return move({name: sample for name, (sample, _) in CASES.items()})


def mine(moved, name):
    return [each for each in moved.ran.events(name) if each["speaker"] == "Me"]


@pytest.mark.parametrize("name", CASES)
def test_a_check_keeps_its_meaning(moved, name):
    moved.expect(name, CASES[name][1])


@pytest.mark.parametrize(("name", "note"), NOTES)
def test_nothing_is_dropped_silently(moved, name, note):
    moved.expect_note(name, note)


def test_time_limits_are_kept(moved):
    assert "BackendEngineer replies within 20 seconds" in moved.feature("any")
    assert "stays silent for 0.1 seconds" in moved.feature("held")


def test_awkward_text_arrives_as_it_was(moved):
    assert [message["text"] for message in mine(moved, "awkward")] == AWKWARD


def test_the_editor_goes_along_with_a_message(moved):
    first, second = (message["metadata"] for message in mine(moved, "context"))
    assert (first["conversation_mode"], first["context_scope"], first["n"]) == ("code", "focus", 2)
    context = first["workspace_context"]
    assert (context["file_tree"], context["unchanged_files"]) == ("README.md\ncore/", ["go.mod"])
    front, behind = context["open_files"]
    assert front["path"].endswith("core/sample/main.go")
    assert "func main" in front["content"]
    assert (front["is_active"], behind["is_active"], behind["language"]) == (True, False, "markdown")
    assert (front["selection_start_line"], front["selected_text"]) == (1, "package main")
    file, folder = first["prompt_attachments"]
    assert (file["type"], file["path"], file["content"][:6]) == ("file_ref", "go.mod", "module")
    assert (folder["type"], folder["content"]) == ("folder_outline", "sample/main.go\n")
    (linked,) = first["linked_workspaces"]
    assert (linked["workspace_name"], linked["source"], linked["file_tree"]) == ("lib", "pinned", "x")
    assert len(linked["open_files"]) == 1
    assert set(second) == {"context_scope", "hubspec_message"}


def test_in_a_channel_the_target_is_mentioned_and_routed_to(moved):
    (message,) = mine(moved, "channel")
    assert (message["text"], message["raw"]["type"]) == ("@BackendEngineer hello", "chat")
    assert message["metadata"]["ide_route_agent_type"] == "backend"
