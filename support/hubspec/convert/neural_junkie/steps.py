"""What the kinds of scenario share: the walk through their steps, time limits and counts."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from hubspec.convert.draft import Draft
from hubspec.convert.fields import Fields
from hubspec.convert.gherkin import Words, names
from hubspec.errors import BadInput
from hubspec.text.wording import join, shorten, suggest

T = TypeVar("T")

REFUSED = (
    "assert_browser_screenshot",
    "assert_cad_render",
    "assert_music_generate",
    "assert_music_extract",
    "assert_arena_session",
)

AGENT_TYPES = {
    "Assistant": "assistant",
    "BackendEngineer": "backend",
    "FrontendEngineer": "frontend",
    "SoftwareArchitect": "architecture",
    "SecurityReviewer": "security",
}

UNREADABLE_SECONDS = 90
_DURATION = re.compile(r"(\d+(?:\.\d+)?)\s*(s|m|ms|)")


def begin(source: Fields, draft: Draft, kind: str) -> None:
    draft.name = source.text("name").strip() or draft.name
    draft.description = source.text("description")
    draft.tags = [kind, *source.texts("tags")]
    if "known_failure" in draft.tags:
        draft.tags.remove("known_failure")
        draft.note("Not carried over: the tag known_failure, which here would excuse a failure.")
    drop(source, draft, "optional", why="an agent that is offline breaks the scenario, and never passes it")


def drop_cleanup(source: Fields, draft: Draft, usual: str) -> None:
    drop_unless(source, draft, "cleanup", usual, why="a scenario removes what it made, unless -D keep=1")


def require_online(draft: Draft, required: Sequence[str], present: Sequence[str]) -> None:
    if others := [agent for agent in required if agent not in present]:
        draft.given(f"{{}} {'is' if len(others) == 1 else 'are'} online", names(others))


def action_of(step: Fields) -> str:
    return step.required_text("action", "type").strip()


def run(
    steps: Sequence[Fields], actions: Mapping[str, Callable[[T, Fields], None]], state: T, draft: Draft
) -> None:
    for step in draft.each(steps):
        name = action_of(step)
        if name in REFUSED:
            raise refusal(name, "it probes an add-on pack, not a conversation")
        if name not in actions:
            raise BadInput(
                f'{step.place("action")} is "{shorten(name, 60)}", which is unknown. {suggest(name, actions)}'
            )
        before = len(draft)
        actions[name](state, step)
        repeats_a_wait = name == "assert_collab" and "phase" in step
        if len(draft) == before and not repeats_a_wait:
            draft.note(f"Not carried over: an {name} that checks nothing.")


def refusal(name: str, why: str) -> BadInput:
    """The whole file is refused: without that part it would pass more easily than it should."""
    return BadInput(f"{name} is not converted: {why}.", cure="To convert the rest, take it out of the JSON.")


def drop(fields: Fields, draft: Draft, *keys: str, why: str) -> None:
    if used := fields.used(*keys):
        draft.note(f"Not carried over: {join(used)}; {why}.")


def drop_unless(fields: Fields, draft: Draft, name: str, usual: str, *, why: str) -> None:
    """For a field whose usual value only says what hubspec does anyway."""
    if (value := fields.text(name)) and value != usual:
        draft.note(f'Not carried over: {name} "{value}"; {why}.')


def seconds(step: Fields, draft: Draft, *keys: str) -> float | None:
    """A time limit, if one is given. Without one, the profile's applies."""
    keys = keys or ("timeout",)
    if not isinstance(text := step.value(*keys), str):
        return step.number(*keys)
    found = _DURATION.fullmatch(text.strip())
    if found and found[2] in ("s", ""):
        return float(found[1])
    limit = float(found[1]) * {"m": 60, "ms": 0.001}[found[2]] if found else UNREADABLE_SECONDS
    draft.note(f'The old runner read the time "{text}" as {UNREADABLE_SECONDS} s; here it is {limit:g} s.')
    return limit


def amount(least: int | None, most: int | None, noun: str = "") -> Words:
    """Such as `at least 2 tasks`. One of the bounds is given."""
    if least is not None and most is not None and least > most:
        raise BadInput(f"It asks for at least {least} and at most {most}, which can never hold.")
    if least == most:
        words = str(most)
    elif least and most is not None:
        words = f"between {least} and {most}"
    else:
        words = f"at least {least}" if most is None else f"at most {most}"
    is_one = words.endswith(" 1") or words == "1"
    return Words(f"{words} {noun}{'' if is_one else 's'}" if noun else words)


def at_least(least: int, noun: str) -> Words:
    return amount(least, None, noun)


def counted(least: int, noun: str) -> Words:
    """Such as `at least 1 task is`."""
    return Words(f"{at_least(least, noun)} {'is' if least == 1 else 'are'}")


def mentions(text: str) -> list[str]:
    return list(dict.fromkeys(re.findall(r"(?<![\w@])@(\w[\w-]*)(?![\w-]*:\S)", text)))
