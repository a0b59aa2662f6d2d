"""Scenarios in which one agent edits a workspace: the families implement, user-flows and parity."""

from collections.abc import Callable
from dataclasses import dataclass

from hubspec.checks import fields
from hubspec.convert.draft import Draft
from hubspec.convert.fields import Fields
from hubspec.convert.neural_junkie import chat, steps
from hubspec.convert.neural_junkie.deliverables import Deliverables
from hubspec.convert.neural_junkie.patterns import Checks
from hubspec.convert.neural_junkie.steps import amount, drop, seconds
from hubspec.errors import BadInput

FAMILIES = {
    "implement-scenarios": "implement",
    "user-flow-scenarios": "user-flows",
    "parity-scenarios": "parity",
}
"""By the channel that they use."""

REFUSED = {
    "assert_shell": "runs a command in the workspace, and hubspec never runs what an agent has written",
    "api_semantic_search": "probes the hub's index of code, not a conversation",
    "assert_http": "probes one of the hub's routes, not a conversation",
}

OUTCOME = "implementation_session_outcome"


@dataclass
class Work:
    draft: Draft
    chat: chat.Chat
    deliverables: Deliverables
    approves: bool

    def metadata(self, step: Fields, path: str) -> Checks:
        return Checks(self.draft, "the metadata {} of {}'s reply", [path, self.chat.agent(step)])


def convert(source: Fields, draft: Draft) -> None:
    all_steps = [*source.children("setup"), *source.children("steps")]
    actions, channel = list(map(steps.action_of, all_steps)), source.text("channel")
    family = FAMILIES.get(channel, "ide" if "assert_http" in actions else "implement")
    steps.begin(source, draft, family)
    if refused := next((action for action in actions if action in REFUSED), None):
        raise BadInput(
            f'The {family} scenario "{draft.name}" is not converted: {refused} {REFUSED[refused]}.',
            cure="Write a step of your own for it. To convert the rest, take it out of the JSON.",
        )
    drop(source, draft, "evaluation", why="it only labels the old runner's statistics")
    source.used("unchanged_files")  # the whole workspace is compared with its fixture
    usual_channel = channel if channel in FAMILIES else ""
    talk = chat.Chat(source, draft, all_steps, target="BackendEngineer", channel=usual_channel)
    work = Work(draft, talk, Deliverables(source, draft), not source.flag("expect_no_deliverables"))
    steps.run(all_steps, ACTIONS, work, draft)
    work.deliverables.check_the_rest()
    steps.drop_cleanup(source, draft, "clear")


def _wait_reply(work: Work, step: Fields) -> None:
    """The old runner approved changes while it waited for the files. Here the reply comes first."""
    draft, keys = work.draft, step.texts("until_metadata_keys")
    present = step.texts("until_file_exists", "until_files_exist")
    absent, content = step.texts("until_file_absent", "until_files_absent"), step.child("until_file_match")
    draft.then("{} replies", work.chat.agent(step), within=seconds(step, draft))
    work.chat.owes_reply = False
    for key in keys:
        work.metadata(step, key).add("is not empty")
    if keys or present or absent or content:
        drop(
            step,
            draft,
            "until_any_match",
            why="the old runner ignored it beside a wait for files or metadata",
        )
    else:
        work.chat.reply(step).any_of(step.texts("until_any_match"))
    if work.approves:
        draft.when("I approve any file changes")
    for path in present:
        Checks(draft, "the file {}", [path]).add(
            "is {} long", amount(step.integer("min_bytes") or 1, None, "byte")
        )
    for path in absent:
        draft.then("the file {} does not exist", path)
    if content:
        if absent:
            draft.note(
                f"This also needs {content.text('path')} to have changed. If it need not, drop its checks."
            )
        work.deliverables.check_alone(content)


def _assert_messages(work: Work, step: Fields) -> None:
    draft, reply = work.draft, work.chat.reply(step)
    step.flag("last_reply_only")  # read and ignored: it is always the last
    hoped = step.texts("any_match_optional") if isinstance(step.value("any_match_optional"), list) else []
    wanted, is_optional = step.texts("any_match"), bool(step.used("optional", "any_match_optional"))
    for patterns, optional in ((wanted, is_optional), (hoped, True)):
        with draft.leaving_out("an optional any_match" if optional and patterns else None):
            reply.any_of(patterns)
    reply.all_of(step.texts("contains_all"))
    reply.none_of(step.texts("none_match"))
    if most := step.integer("max_chars"):
        reply.add("is {} long", amount(None, most, "character"))


def _assert_metadata(work: Work, step: Fields) -> None:
    with work.draft.leaving_out("an optional assert_message_metadata" if step.flag("optional") else None):
        for key in step.texts("require_keys"):
            work.metadata(step, key).add("is not empty")
        for key, value in step.child("equals").rest().items():
            work.metadata(step, key).add("is exactly {}", fields.as_text(value))
        for key, pattern in step.child("match").rest().items():
            work.metadata(step, key).any_of([str(pattern)])


def _assert_outcome(work: Work, step: Fields) -> None:
    read, must_look = step.texts("files_read_any"), step.flag("require_discover_or_read")
    work.metadata(step, OUTCOME).add("is not empty")
    for path in read:  # despite the name, the old runner asked for each
        work.metadata(step, f"{OUTCOME}.files_read").add("contains {}", path)
    for path in step.texts("files_changed_none"):
        work.draft.then("the file {} is unchanged", path)
    if must_look and not read:
        work.metadata(step, f"{OUTCOME} | files_read || discover_tools").add("is not empty")


def _assert_no_file_change(work: Work, step: Fields) -> None:
    work.draft.then("no file change is proposed")
    work.draft.then("the workspace is unchanged")
    work.chat.reply(step).add("does not contain {}", "[FILE_CHANGE]")


def _assert_files_unchanged(work: Work, step: Fields) -> None:
    for path in step.texts("paths"):
        work.draft.then("the file {} is unchanged", path)


def _assert_suggested_commands(work: Work, step: Fields) -> None:
    Checks(work.draft, "no suggested command in the reply").any_of(step.texts("none_match"))
    chat.assert_suggested_commands(work.chat, step, in_reply=True)


ACTIONS: dict[str, Callable[[Work, Fields], None]] = {
    "send": lambda work, step: chat.ACTIONS["send"](work.chat, step),
    "wait_reply": _wait_reply,
    "assert_messages": _assert_messages,
    "assert_message_metadata": _assert_metadata,
    "assert_impl_outcome": _assert_outcome,
    "assert_no_file_change": _assert_no_file_change,
    "assert_files_unchanged": _assert_files_unchanged,
    "assert_suggested_commands": _assert_suggested_commands,
    "assert_deliverable": lambda work, step: work.deliverables.check(step),
    "assert_file_exists": lambda work, step: work.deliverables.check(step),
    "assert_file_absent": lambda work, step: work.draft.then(
        "the file {} does not exist", step.required_text("path")
    ),
}
