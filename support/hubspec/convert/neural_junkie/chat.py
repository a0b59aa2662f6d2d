"""Chat scenarios."""

from collections.abc import Callable
from typing import Any

from hubspec.convert import gherkin
from hubspec.convert.draft import Draft
from hubspec.convert.fields import Fields
from hubspec.convert.neural_junkie import metrics, steps, workspace
from hubspec.convert.neural_junkie.patterns import Checks, adapted
from hubspec.convert.neural_junkie.steps import amount, at_least, drop, drop_unless, seconds
from hubspec.errors import BadInput

USER = "ChatScenario"
SILENCE_SECONDS = 8
READ_ONLY = (
    r"^(ls|pwd|cd|cat|head|tail|grep|find|file|tree|wc|sort|uniq|which|whereis"
    r"|git (status|log|diff|show|branch))\b"
)

_MODES = ("chat", "code", "collab")
_SHARING = {
    "none": "no files",
    "outline": "the workspace's outline",
    "focus": "the open files",
    "full": "the whole workspace",
    "auto": "whatever the hub chooses",
}
_ABOUT_AN_AGENT = ("wait_reply", "wait_no_reply", "assert_reply_count")
_NO_RETRY = "hubspec never tries again"
_FRESH_USER = "each scenario has one fresh user"


def convert(source: Fields, draft: Draft) -> None:
    steps.begin(source, draft, "chat")
    all_steps = [*source.children("setup"), *source.children("steps", "turns")]
    chat = Chat(source, draft, all_steps)
    steps.run(all_steps, ACTIONS, chat, draft)
    if chat.has_waited:
        # The old runner's wait also turned down a reply that was really an error's text.
        draft.then("every reply is free of failure notices")
    steps.drop_cleanup(source, draft, "clear")


class Chat:
    """The old format gives mode and scope with each message. Here they hold until they are changed."""

    def __init__(
        self,
        source: Fields,
        draft: Draft,
        all_steps: list[Fields],
        *,
        target: str = "Assistant",
        channel: str = "chat-scenarios",
    ) -> None:
        """`target` and `channel` are what the family has unless the scenario says otherwise."""
        self.draft = draft
        self.target = source.text("target_agent", default=target)
        self.mention = source.text("mention").strip()
        self.has_waited = self.owes_reply = False
        self._is_private = source.choice("channel_type", ("public", "dm")) == "dm"
        # In private there is nobody else to route a message to.
        is_routed = "target_agent" in source and not self._is_private
        self._route = steps.AGENT_TYPES.get(self.target) if is_routed else None
        self._mode: str | None = None
        self._scope: str | None = None
        self._extras: dict[str, Any] = {}
        drop_unless(source, draft, "channel", channel, why="each scenario has a fresh channel")
        self._members = self._open_channel(source, all_steps)
        self._usual_scope = self._open_workspace(source, all_steps)

    def agent(self, step: Fields) -> gherkin.Words:
        return gherkin.name(step.text("from", default=self.target))

    def reply(self, step: Fields) -> Checks:
        agent = step.text("from", default=self.target)
        if self._members == [agent]:
            return Checks(self.draft, "the reply")
        return Checks(self.draft, "{}'s reply", [gherkin.name(agent)])

    def mention_in(self, step: Fields) -> str:
        return step.text("mention", default=self.mention).strip()

    def say(self, text: str, mention: str) -> None:
        addressee = mention.removeprefix("@")
        if not mention or mention in text:
            self.draft.when("I interrupt with {}" if self.owes_reply else "I say {}", text)
        elif self.owes_reply or self._is_private or steps.mentions(mention) != [addressee]:
            self.say(f"{mention} {text}", mention)
        else:
            self.draft.when("I say {} to {}", text, gherkin.name(addressee))
        self.owes_reply = True

    def set_metadata(self, metadata: dict[str, Any]) -> None:
        """Write the steps after which a message carries this metadata."""
        extras = ({"ide_route_agent_type": self._route} if metadata and self._route else {}) | metadata
        mode = extras.pop("conversation_mode") if extras.get("conversation_mode") in _MODES else None
        # A message with no metadata went without the workspace.
        fallback = "none" if self._usual_scope and not metadata else "auto"
        scope = extras.pop("context_scope") if extras.get("context_scope") in list(_SHARING) else fallback
        self.set_mode_and_scope(mode, scope)
        if extras and extras != self._extras:
            rows = [[name, "" if value == "" else gherkin.json_cell(value)] for name, value in extras.items()]
            self.draft.arrange("my messages carry", table=[["field", "value"], *rows])
        elif self._extras and not extras:
            self.draft.arrange("my messages carry nothing extra")
        self._extras = extras

    def set_mode_and_scope(self, mode: str | None, scope: str) -> None:
        if mode != self._mode:
            self._mode = mode
            self.draft.arrange(f"the conversation is in {mode or 'no particular'} mode")
        if scope != (self._scope or self._usual_scope or ("none" if mode == "chat" else "auto")):
            self._scope = scope
            self.draft.arrange(f"I share {_SHARING[scope]}")

    def _open_channel(self, source: Fields, all_steps: list[Fields]) -> list[str]:
        draft, required = self.draft, source.texts("required_agents")
        drop_unless(source, draft, "dm_user", USER, why=_FRESH_USER)
        if self._is_private:
            steps.require_online(draft, required, [self.target])
            draft.given("I am chatting with {}", gherkin.name(self.target))
            return [self.target]
        awaited = [
            each.text("from", default=self.target)
            for each in all_steps
            if steps.action_of(each) in _ABOUT_AN_AGENT
        ]
        sends = (each for each in all_steps if steps.action_of(each) == "send")
        mentioned = steps.mentions(" ".join([self.mention, *map(self.mention_in, sends)]))
        members = list(dict.fromkeys([*(required or [self.target]), *mentioned, *awaited]))
        draft.given("I am in a channel with {}", gherkin.names(members))
        return members

    def _open_workspace(self, source: Fields, all_steps: list[Fields]) -> str | None:
        """How much of it is shared unless a step says otherwise. None if there is no workspace."""
        given, shorthand = source.child("workspace"), source.text("workspace_fixture")
        links = [*source.children("linked_workspaces"), *given.children("linked_workspaces")]
        sent = [each.value("metadata") for each in all_steps if steps.action_of(each) == "send"]
        is_shared = any(
            isinstance(each, dict) and each and each.get("context_scope") != "none" for each in sent
        )
        if not (given or shorthand or links or is_shared):
            return None
        workspace.copy_fixture(self.draft, given.text("fixture") or shorthand or workspace.USUAL_FIXTURE)
        has_open_files = workspace.show(self.draft, given)
        for linked in links:
            workspace.link(self.draft, linked)
        return "focus" if has_open_files else "outline"


def _send(chat: Chat, step: Fields) -> None:
    drop_unless(step, chat.draft, "from", USER, why=_FRESH_USER)
    text, mention = step.required_text("content"), chat.mention_in(step)
    chat.set_metadata(step.child("metadata").rest())
    if text.startswith("/") and not mention:
        chat.draft.when("I send the command {}", text)
    else:
        chat.say(text, mention)


def _wait_reply(chat: Chat, step: Fields) -> None:
    draft, agent = chat.draft, chat.agent(step)
    resending = ("resend_on_generation_error", "resend_content", "resend_metadata", "resend_from")
    drop(step, draft, "retries", *resending, why=_NO_RETRY)
    within, least, baseline = seconds(step, draft), step.integer("max_new") or 1, step.integer("baseline")
    chat.owes_reply = False
    if least == 1 and baseline is None and step.flag("accept_file_change"):
        draft.then("{} replies or proposes a file change", agent, within=within)
        return
    drop(step, draft, "accept_file_change", why="only replies are counted")
    chat.has_waited = True
    if baseline is not None:
        draft.then("{} has replied {}", agent, at_least(baseline + least, "time"), within=within)
    elif least > 1:
        draft.then("{} has replied {} since my last action", agent, at_least(least, "time"), within=within)
    else:
        draft.then("{} replies", agent, within=within)


def _wait_no_reply(chat: Chat, step: Fields) -> None:
    draft, agent = chat.draft, chat.agent(step)
    drop(step, draft, "retries", "reinterject_on_retry", why=_NO_RETRY)
    how_long = seconds(step, draft, "duration", "timeout") or SILENCE_SECONDS
    chat.owes_reply = False
    draft.then("{} stays silent for {}", agent, gherkin.duration(how_long))
    if (baseline := step.integer("baseline")) is not None:
        draft.then("{} has replied {}", agent, amount(0, baseline, "time"))


def _interject(chat: Chat, step: Fields) -> None:
    drop(step, chat.draft, "retries", why=_NO_RETRY)
    drop_unless(step, chat.draft, "held_by", USER, why=_FRESH_USER)
    chat.owes_reply = False
    chat.draft.when("I put the agents on hold")


def _assert_messages(chat: Chat, step: Fields) -> None:
    draft, reply, last_only = chat.draft, chat.reply(step), step.flag("last_reply_only")
    is_optional = any([step.flag("optional"), step.flag("any_match_optional")])
    wanted, unwanted = step.texts("any_match"), step.texts("none_match")
    with draft.leaving_out("an optional any_match" if is_optional and wanted else None):
        (reply if last_only else Checks(draft, "some reply")).any_of(wanted)
    if last_only:
        reply.none_of(unwanted)
    else:
        Checks(draft, "no reply").any_of(unwanted)
    if most := step.integer("max_chars"):
        measured = reply if last_only else Checks(draft, "the reply")
        measured.add("is {} long", amount(None, most, "character"))
    if decision := step.child("semantic_turn_decision"):
        _assert_decision(draft, decision)
    elif last_only and not (wanted or unwanted or most):
        reply.add("is not empty")


def _assert_decision(draft: Draft, decision: Fields) -> None:
    given = {
        "action": decision.text("action"),
        "mutation": decision.text("mutation"),
        "recipient_type": decision.text("recipient_type", "recipient"),
    }
    rows = [[name, value] for name, value in given.items() if value]
    if not rows:
        raise BadInput(f"{decision.place('action')}, mutation or recipient_type should say what is expected.")
    mine = adapted(decision.text("user_match", default="."), draft)
    with draft.leaving_out("an optional semantic_turn_decision" if decision.flag("optional") else None):
        draft.then("the hub's decision on my message {} has", mine, table=rows)


def _assert_reply_count(chat: Chat, step: Fields) -> None:
    least, most = step.at_least("count", "since_start"), step.integer("max_count", "max_since_start")
    most = least if most is None else most
    since, baseline = step.flag("since_baseline"), step.integer("baseline")
    earlier = baseline if since and baseline else 0
    wording = "{} has replied {}" + (" since my last action" if since and baseline is None else "")
    chat.draft.then(wording, chat.agent(step), amount(earlier + least, earlier + most, "time"))


def _assert_debug_context(chat: Chat, step: Fields) -> None:
    text, mode = step.required_text("message"), step.choice("conversation_mode", _MODES)
    scope, is_optional = step.choice("context_scope", _SHARING), step.flag("optional")
    shared = scope or step.child("metadata").choice("context_scope", _SHARING, "auto")
    expected = {"intent": step.text("resolved_intent"), "mode": mode, "scope": scope}
    if not (rows := [[name, value] for name, value in expected.items() if value]):
        return
    if not is_optional:
        chat.set_mode_and_scope(mode or None, shared)
    with chat.draft.leaving_out("an optional assert_debug_context" if is_optional else None):
        chat.draft.then("the hub would route {} with", text, table=rows)


def assert_suggested_commands(chat: Chat, step: Fields, *, in_reply: bool = False) -> None:
    draft, where = chat.draft, " in the reply" if step.flag("last_reply_only") or in_reply else ""
    step.text("from")  # read and ignored: the commands are those of whoever was addressed
    chosen = [pattern] if (pattern := step.text("command_match")) else []
    optional = "an optional check that a command is suggested"
    with draft.leaving_out(optional if step.flag("optional") else None):
        if chosen:
            Checks(draft, f"some suggested command{where}").any_of(chosen)
        else:
            draft.then(f"a command is suggested{where}")
    for flag, forbidden in (("require_safe", "unsafe"), ("require_unsafe", "safe")):
        if step.flag(flag) and chosen:
            Checks(draft, f"no {forbidden} command{where}").any_of(chosen)
        elif step.flag(flag):
            draft.then(f"no {forbidden} command is suggested{where}")
    if step.flag("deny_readonly_unsafe"):
        Checks(draft, f"no unsafe command{where}").all_of([*chosen, READ_ONLY])


ACTIONS: dict[str, Callable[[Chat, Fields], None]] = {
    "send": _send,
    "wait_reply": _wait_reply,
    "wait_no_reply": _wait_no_reply,
    "channel_interject": _interject,
    "assert_messages": _assert_messages,
    "assert_reply_count": _assert_reply_count,
    "assert_debug_context": _assert_debug_context,
    "assert_suggested_commands": assert_suggested_commands,
    "assert_transcript_metrics": lambda chat, step: metrics.convert(step, chat.draft),
}
