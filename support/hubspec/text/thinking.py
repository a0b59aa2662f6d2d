"""Reasoning models think aloud before they answer; a chat window hides that part."""

import json
import re

TAGS = ("<think>", "</think>", "<thinking>", "</thinking>")
_THOUGHT = re.compile(r"\s*<(think|thinking)>(.*?)(?:</\1>\s*|\Z)", re.DOTALL | re.IGNORECASE)
_TAG = re.compile(r"<(/?)think(?:ing)?>\s*", re.IGNORECASE)


def split_thinking(text: str) -> tuple[str, str]:
    """What the user would see, and the thoughts before it. An unclosed thought hides everything."""
    thoughts, position = [], 0
    # Some servers put the opening tag into the prompt, so the answer holds only the closing one.
    if (tag := _TAG.search(text)) and tag[1] and not _is_quoted(text, tag.start()):
        thoughts, position = [text[: tag.start()].strip()], tag.end()
    while found := _THOUGHT.match(text, position):
        thoughts.append(found[2].strip())
        position = found.end()
    return text[position:], "\n".join(thoughts)


def _is_quoted(text: str, place: int) -> bool:
    """Whether that place is inside code, or inside JSON."""
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return text.count("`", 0, place) % 2 == 1 and "`" in text[place:]
    return True
