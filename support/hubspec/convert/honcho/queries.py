"""A Honcho test's queries: what each one reads, as a question or a subject."""

import json

from hubspec.convert import gherkin
from hubspec.convert.fields import Fields
from hubspec.convert.gherkin import Words
from hubspec.convert.honcho.assertions import QueryResult, convert_assertions
from hubspec.convert.honcho.story import Story
from hubspec.errors import BadInput
from hubspec.text.wording import join

FACTS_SHOWN = 25
"""By a representation, to Honcho's own runner."""

_LEVELS = ("minimal", "low", "medium", "high", "max")
_OPTIONS = (
    *("session_id", "observer_peer_id", "observed_peer_id", "input", "search_query"),
    *("summary", "max_tokens", "reasoning_level", "response_format"),
)


def query(step: Fields, story: Story) -> None:
    reading = _read(step, story, ["chat", *_READS])
    if assertions := step.children("assertions"):
        convert_assertions(assertions, reading, story)
    elif reading.target != "chat":
        story.draft.note(f"{step.place('assertions')} is empty, so that query is left out.")


def save_artifact(step: Fields, story: Story) -> None:
    reading = _read(step, story, list(_READS))
    story.draft.when("I save {} as {}", reading.whole, step.required_text("filename").removesuffix(".json"))


def _read(step: Fields, story: Story, targets: list[str]) -> QueryResult:
    step.required_text("target")
    target = step.choice("target", targets)
    return _chat(step, story) if target == "chat" else _READS[target](step, story)


def _chat(step: Fields, story: Story) -> QueryResult:
    observer, observed = _pair(step)
    session, scope = step.text("session_id"), _scope(step)
    if session and scope:
        raise BadInput(f"{step.place('scope')} cannot go with a session_id: Honcho refuses that.")
    uses = ["session_id", "input", "reasoning_level", *([] if scope else ["response_format"])]
    _note_ignored(step, story, "observer_peer_id", "observed_peer_id", *uses)
    story.read_from(peers=[observer, observed], session=session)
    terms = scope or _in(session)
    if level := step.choice("reasoning_level", _LEVELS):
        terms += f" with {level} reasoning"
    if not scope and (schema := step.child("response_format").rest()):
        file = story.draft.data_file("schema.json", json.dumps(schema, indent=2, ensure_ascii=False) + "\n")
        terms += f" in the format {gherkin.quote(file)}"
    about = Words(gherkin.name(observed).text + terms)
    story.draft.when("I ask {} {} about {}", gherkin.name(observer), step.required_text("input"), about)
    return QueryResult("chat", Words("the reply"), Words("the reply"))


def _representation(step: Fields, story: Story) -> QueryResult:
    observer, observed = _pair(step)
    scope = _scope(step)
    session = "" if scope else step.text("session_id")
    field = "input" if step.text("step_type") == "query" else "search_query"
    _note_ignored(
        step, story, "observer_peer_id", "observed_peer_id", field, *([] if scope else ["session_id"])
    )
    story.read_from(peers=[observer, observed], session=session)
    whose = "the" if observer == observed else f"{gherkin.name(observer).text}'s"
    words = f"{whose} memory of {gherkin.name(observed).text}{scope or _in(session)}"
    if search := gherkin.one_line(step.text(field)):
        words += f" searched for {gherkin.quote(search)}"
    elif story.said[observed] > FACTS_SHOWN:
        story.note_once(f"Honcho's runner sees the latest {FACTS_SHOWN} facts. Here checks see all of them.")
    may_conclude = not session and (story.has_scope or (observer, observed) in story.dreams)
    return QueryResult("representation", Words(words), Words(words), is_undreamt=not may_conclude)


def _card(step: Fields, story: Story) -> QueryResult:
    if _scope(step):
        raise BadInput(f"{step.place('scope')} cannot go with get_peer_card: Honcho's runner refuses that.")
    observer, observed = _pair(step)
    _note_ignored(step, story, "observer_peer_id", "observed_peer_id")
    story.read_from(peers=[observer, observed])
    words = f"{gherkin.name(observer).text}'s card"
    words += "" if observer == observed else f" of {gherkin.name(observed).text}"
    return QueryResult(
        "card", Words(words), Words(words), is_undreamt=(observer, observed) not in story.dreams
    )


def _context(step: Fields, story: Story) -> QueryResult:
    session, scope = step.required_text("session_id"), _scope(step)
    if isinstance(step.value("scope"), list):
        raise step.wrong("scope", "one name, for get_context")
    about = step.required_text("observed_peer_id") if scope else ""
    _note_ignored(
        step, story, "session_id", "summary", "max_tokens", *(["observed_peer_id"] if scope else [])
    )
    story.read_from(peers=[about], session=session)
    words = f"context of {gherkin.quote(session)}"
    words += f" about {gherkin.name(about).text}{scope}" if scope else ""
    words += "" if step.flag("summary") else " without a summary"
    words += f" cut to {tokens} tokens" if (tokens := step.integer("max_tokens")) else ""
    unasked = [
        *([] if step.flag("summary") else ["summary"]),
        *([] if scope else ["peer_representation", "peer_card"]),
    ]
    longest = 0 if scope else story.longest[session]
    return QueryResult(
        "context", Words(f"the {words}"), Words(f"the raw {words}"), unasked=unasked, longest=longest
    )


def _pair(step: Fields) -> tuple[str, str]:
    observer = step.required_text("observer_peer_id")
    return observer, step.text("observed_peer_id", default=observer)


def _in(session: str) -> str:
    return f" in {gherkin.quote(session)}" if session else ""


def _scope(step: Fields) -> str:
    """One name and a list of one name are different reads."""
    if "scope" not in step:
        return ""
    if not (names := step.texts("scope")):
        raise step.wrong("scope", "a name, or a list of names")
    noun = "scopes" if isinstance(step.value("scope"), list) else "scope"
    return f" in the {noun} {join(map(gherkin.quote, names))}"


def _note_ignored(step: Fields, story: Story, *heeded: str) -> None:
    if ignored := step.used(*(name for name in _OPTIONS if name not in heeded)):
        story.draft.note(f"Honcho's runner ignores {join(map(step.place, ignored))} here, so it is left out.")


_READS = {"get_representation": _representation, "get_peer_card": _card, "get_context": _context}
