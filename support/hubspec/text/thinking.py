"""Reasoning models think aloud before they answer; a chat window hides that part."""

import json
import re

_OPENING = ("<think>", "<thinking>", "<seed:think>", "[THINK]", "◁think▷")
TAGS = tuple(each for tag in _OPENING for each in (tag, f"{tag[0]}/{tag[1:]}"))
# [THINK] counts only in capitals, since [Think] may be a link.
_ANY = "|".join(re.escape(tag) if tag.isupper() else f"(?i:{tag})" for tag in TAGS)
_THOUGHT = re.compile(rf"\s*(?={_ANY})(.)([\w:]+.)(?P<thought>.*?)(?:(?i:\1/\2)\s*|\Z)", re.DOTALL)
_TAG = re.compile(rf"(?:{_ANY})\s*")


def split_thinking(text: str) -> tuple[str, str]:
    """What the user would see, and the thoughts before it. An unclosed thought hides everything."""
    if "think" not in text.lower():
        return text, ""
    thoughts, position = [], 0
    # Some servers put the opening tag into the prompt, so the answer holds only the closing one.
    if (tag := _TAG.search(text)) and tag[0][1] == "/" and not _is_quoted(text, tag.start()):
        thoughts, position = [text[: tag.start()].strip()], tag.end()
    while found := _THOUGHT.match(text, position):
        thoughts.append(found["thought"].strip())
        position = found.end()
    return text[position:], "\n".join(thoughts)


def _is_quoted(text: str, place: int) -> bool:
    """Whether that place is inside code, or inside JSON."""
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return text.count("`", 0, place) % 2 == 1 and "`" in text[place:]
    return True
