"""Learning scenarios."""

from collections.abc import Callable

from hubspec.convert import gherkin
from hubspec.convert.draft import Draft
from hubspec.convert.fields import Fields
from hubspec.convert.gherkin import Words
from hubspec.convert.neural_junkie import steps
from hubspec.convert.neural_junkie.patterns import adapted
from hubspec.convert.neural_junkie.steps import amount, at_least, counted, drop_unless, seconds

PACK = "specialist-tuning"

_FRESH_CHANNEL = "each scenario has a fresh channel"
_BY_TYPE = {kind: name for name, kind in steps.AGENT_TYPES.items()}


def convert(source: Fields, draft: Draft) -> None:
    steps.begin(source, draft, "learning")
    drop_unless(source, draft, "channel", "general", why=_FRESH_CHANNEL)
    all_steps = source.children("steps")
    learning = Learning(source, draft, all_steps)
    steps.run(all_steps, ACTIONS, learning, draft)


class Learning:
    """The old files make up agent ids. Here a learning is for a real agent, found by name."""

    def __init__(self, source: Fields, draft: Draft, all_steps: list[Fields]) -> None:
        self.draft = draft
        self.opts_in = source.child("setup").flag("enable_personal_learning")
        self.addressed: list[str] = []
        by_action = [(steps.action_of(step), step) for step in all_steps]
        if self.opts_in and "setup_pack" not in dict(by_action):
            draft.note("Not carried over: enable_personal_learning, which only a setup_pack step applied.")
        self._names = {
            step.required_text("agent_id"): name
            for action, step in by_action
            if action == "post_learning"
            and (name := step.text("agent_name") or _BY_TYPE.get(step.text("agent_type")))
        }
        if sent := [step.required_text("content") for action, step in by_action if action == "send"]:
            members = steps.mentions(" ".join(sent)) or ["Assistant"]
            draft.given("I am in a channel with {}", gherkin.names(members))

    def agent(self, step: Fields) -> Words:
        identifier = step.required_text("agent_id")
        if identifier not in self._names:
            self._names[identifier] = _BY_TYPE.get(identifier.removesuffix("-agent"), identifier)
            if self._names[identifier] == identifier:
                advice = f'Say who "{identifier}" is under [roster] in the profile, or put a name here.'
                self.draft.note(advice)
        return gherkin.name(self._names[identifier])

    def for_agent(self, step: Fields) -> str:
        return f" for {self.agent(step)}" if step.text("agent_id") else ""

    def in_scope(self, step: Fields, usual: str = "") -> str:
        scope = step.choice("scope", ("agent", "global", "collaboration"))
        if collaboration := step.text("collaboration_id"):
            drop_unless(step, self.draft, "scope", "collaboration", why="a collaboration is given")
            return f" in the collaboration {gherkin.quote(collaboration)}"
        return f" in the {scope} scope" if scope not in ("", usual) else ""


def _setup_pack(learning: Learning, step: Fields) -> None:
    if (pack := step.text("pack_id", default=PACK)) != PACK or not learning.opts_in:
        learning.draft.arrange("the pack {} is switched on", pack)
    if learning.opts_in:
        learning.draft.arrange("learning is switched on")


def _post(learning: Learning, step: Fields) -> None:
    step.used("agent_name", "agent_type")
    category = step.text("category", default="preference")
    kind = "" if category == "preference" else f" as a {gherkin.quote(category)}"
    terms = Words(kind + learning.in_scope(step, usual="agent"))
    learning.draft.when("I teach {} {}{}", learning.agent(step), step.required_text("content"), terms)


def _assert_learnings(learning: Learning, step: Fields) -> None:
    draft, which = learning.draft, Words(learning.for_agent(step) + learning.in_scope(step))
    if least := _least(step, draft):
        draft.then("{} listed{}", counted(least, "learning"), which)
    if text := step.text("any_match"):
        draft.then("some learning{} contains the exact text {}", which, text)


def _forget(learning: Learning, step: Fields) -> None:
    text = step.required_text("content_match")
    learning.draft.when("I forget the learning {}{}", text, Words(learning.for_agent(step)))


def _assert_query(learning: Learning, step: Fields) -> None:
    draft, which = learning.draft, Words(learning.for_agent(step) + learning.in_scope(step))
    drop_unless(step, draft, "channel", "general", why=_FRESH_CHANNEL)
    if (words := step.text("q")).strip():
        draft.when("I search the learnings for {}{}", words, which)
    else:
        draft.when("I search all the learnings{}", which)
    if least := _least(step, draft):
        draft.then("the search finds {}", at_least(least, "learning"))
    if text := step.text("any_match"):
        draft.then("some search result contains the exact text {}", text)


def _least(step: Fields, draft: Draft) -> int:
    if not (least := step.at_least("min_count")):
        draft.note("Not carried over: min_count 0, which checks nothing.")
    return least


def _export_import(learning: Learning, step: Fields) -> None:
    draft = learning.draft
    added, skipped, exactly = (step.integer(name) for name in ("min_added", "min_skipped", "expect_skipped"))
    draft.when("I export my learnings")
    draft.when("I import the exported learnings")
    if added:
        draft.then("the import adds {}", at_least(added, "learning"))
    if skipped:
        draft.then("the import skips {}", at_least(skipped, "learning"))
    if exactly is not None:
        draft.then("the import skips {}", amount(exactly, exactly, "learning"))
    if not (added or skipped or exactly is not None):
        draft.then("at least 1 learning is listed")


def _send(learning: Learning, step: Fields) -> None:
    drop_unless(step, learning.draft, "channel", "general", why=_FRESH_CHANNEL)
    text = step.required_text("content")
    learning.addressed = steps.mentions(text)
    learning.draft.when("I say {}", text)


def _wait_reply(learning: Learning, step: Fields) -> None:
    within = seconds(step, learning.draft, "timeout_sec")
    if step.flag("learning_proposal"):
        learning.draft.then("a learning is proposed", within=within)
    elif learning.addressed:
        learning.draft.then("{} replies", gherkin.name(learning.addressed[0]), within=within)
    else:
        learning.draft.then("the reply is not empty", within=within)


def _assert_proposal(learning: Learning, step: Fields) -> None:
    name = step.text("agent_name")
    learning.draft.then("a learning is proposed{}", Words(f" for {gherkin.name(name)}" if name else ""))


def _assert_expert(learning: Learning, step: Fields) -> None:
    draft, agent, ready = learning.draft, learning.agent(step), step.flag("ready")
    if ready is not None:
        draft.then(f"{{}} {'is' if ready else 'is not'} ready to be tuned", agent)
    if pattern := step.text("tag_pattern"):
        draft.then("the name of {}'s tuned model matches {}", agent, f"(?-i:{adapted(pattern, draft)})")
    elif ready is None:
        draft.then("the name of {}'s tuned model is not empty", agent)


ACTIONS: dict[str, Callable[[Learning, Fields], None]] = {
    "setup_pack": _setup_pack,
    "post_learning": _post,
    "assert_learnings": _assert_learnings,
    "forget_learning": _forget,
    "assert_learning_query": _assert_query,
    "export_import_learnings": _export_import,
    "send": _send,
    "wait_reply": _wait_reply,
    "assert_learning_proposal": _assert_proposal,
    "assert_expert_context": _assert_expert,
}
