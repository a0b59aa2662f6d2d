"""A Honcho test's queries: what each one reads, as a question or a subject."""

import json

from hubspec.convert import gherkin
from hubspec.convert.fields import Fields
from hubspec.convert.gherkin import Words
from hubspec.convert.honcho.assertions import QueryResult, convert_assertions
from hubspec.convert.honcho.state import State
from hubspec.errors import BadInput
from hubspec.text.wording import join

FACTS_SHOWN = 25
"""How many facts of a representation Honcho's own runner sees."""

_LEVELS = ("minimal", "low", "medium", "high", "max")
_PAIR = ("observer_peer_id", "observed_peer_id")
_OPTIONS = (
    *("session_id", *_PAIR, "input", "search_query"),
    *("summary", "max_tokens", "reasoning_level", "response_format"),
)


def query(step: Fields, state: State) -> None:
    result = _read(step, state, ["chat", *_READS])
    if assertions := step.children("assertions"):
        convert_assertions(assertions, result, state)
    elif result.target != "chat":
        state.draft.note(f"{step.place('assertions')} is empty, so that query is left out.")


def save_artifact(step: Fields, state: State) -> None:
    result = _read(step, state, list(_READS))
    state.draft.when("I save {} as {}", result.whole, step.required_text("filename").removesuffix(".json"))


def _read(step: Fields, state: State, targets: list[str]) -> QueryResult:
    target = step.required_choice("target", targets)
    return _chat(step, state) if target == "chat" else _READS[target](step, state)


def _chat(step: Fields, state: State) -> QueryResult:
    observer, observed = _pair(step)
    session, scope = step.text("session_id"), _scope(step)
    if session and scope:
        raise BadInput(f"{step.place('scope')} cannot go with a session_id: Honcho refuses that.")
    uses = ["session_id", "input", "reasoning_level", *([] if scope else ["response_format"])]
    _note_ignored(step, state, *_PAIR, *uses)
    state.before_read(peers=[observer, observed], session=session)
    terms = scope or _in(session)
    if level := step.choice("reasoning_level", _LEVELS):
        terms += f" with {level} reasoning"
    if not scope and (schema := step.child("response_format").rest()):
        file = state.draft.data_file("schema.json", json.dumps(schema, indent=2, ensure_ascii=False) + "\n")
        terms += f" in the format {gherkin.quote(file)}"
    about = Words(f"{gherkin.name(observed)}{terms}")
    state.draft.when("I ask {} {} about {}", gherkin.name(observer), step.required_text("input"), about)
    return QueryResult("chat", Words("the reply"), Words("the reply"))


def _representation(step: Fields, state: State) -> QueryResult:
    observer, observed = _pair(step)
    scope = _scope(step)
    session = "" if scope else step.text("session_id")
    field = "input" if step.text("step_type") == "query" else "search_query"
    _note_ignored(step, state, *_PAIR, field, *([] if scope else ["session_id"]))
    state.before_read(peers=[observer, observed], session=session)
    whose = "the" if observer == observed else f"{gherkin.name(observer)}'s"
    words = f"{whose} memory of {gherkin.name(observed)}{scope or _in(session)}"
    if search := gherkin.one_line(step.text(field)):
        words += f" searched for {gherkin.quote(search)}"
    elif state.said[observed] > FACTS_SHOWN:
        state.note_once(f"Honcho's runner sees the latest {FACTS_SHOWN} facts. Here checks see all of them.")
    # A read that is confined to a session never shows what a dream concluded.
    shows_dreams = not session and (state.has_scope or (observer, observed) in state.dreams)
    return QueryResult("representation", Words(words), Words(words), is_undreamt=not shows_dreams)


def _card(step: Fields, state: State) -> QueryResult:
    if _scope(step):
        raise BadInput(f"{step.place('scope')} cannot go with get_peer_card: Honcho's runner refuses that.")
    observer, observed = _pair(step)
    _note_ignored(step, state, *_PAIR)
    state.before_read(peers=[observer, observed])
    words = f"{gherkin.name(observer)}'s card"
    words += "" if observer == observed else f" of {gherkin.name(observed)}"
    return QueryResult(
        "card", Words(words), Words(words), is_undreamt=(observer, observed) not in state.dreams
    )


def _context(step: Fields, state: State) -> QueryResult:
    session, scope = step.required_text("session_id"), _scope(step)
    if isinstance(step.value("scope"), list):
        raise step.wrong("scope", "one name, for get_context")
    about = step.required_text("observed_peer_id") if scope else ""
    _note_ignored(step, state, "session_id", "summary", "max_tokens", "observed_peer_id" if scope else "")
    state.before_read(peers=[about], session=session)
    words = f"context of {gherkin.quote(session)}"
    words += f" about {gherkin.name(about)}{scope}" if scope else ""
    words += "" if step.flag("summary") else " without a summary"
    words += f" cut to {tokens} tokens" if (tokens := step.integer("max_tokens")) else ""
    unasked = [] if step.flag("summary") else ["summary"]
    unasked += [] if scope else ["peer_representation", "peer_card"]
    longest = 0 if scope else state.longest[session]
    return QueryResult(
        "context", Words(f"the {words}"), Words(f"the raw {words}"), unasked=unasked, longest=longest
    )


def _pair(step: Fields) -> tuple[str, str]:
    observer = step.required_text("observer_peer_id")
    return observer, step.text("observed_peer_id", default=observer)


def _in(session: str) -> str:
    return f" in {gherkin.quote(session)}" if session else ""


def _scope(step: Fields) -> str:
    """Honcho treats one name and a list of one name differently, so the wording keeps them apart."""
    if "scope" not in step:
        return ""
    if not (names := step.texts("scope")):
        raise step.wrong("scope", "a name, or a list of names")
    noun = "scopes" if isinstance(step.value("scope"), list) else "scope"
    return f" in the {noun} {join(map(gherkin.quote, names))}"


def _note_ignored(step: Fields, state: State, *heeded: str) -> None:
    if ignored := step.used(*(name for name in _OPTIONS if name not in heeded)):
        state.draft.note(f"Honcho's runner ignores {join(map(step.place, ignored))} here, so it is left out.")


_READS = {"get_representation": _representation, "get_peer_card": _card, "get_context": _context}
