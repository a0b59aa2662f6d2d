"""Reasoning models think aloud before they answer; a chat window hides that part."""

import re

_THOUGHT = re.compile(r"\s*<(think|thinking)>(.*?)(?:</\1>\s*|\Z)", re.DOTALL | re.IGNORECASE)


def split_thinking(text: str) -> tuple[str, str]:
    """What the user would see, and the thoughts before it. An unclosed thought hides everything."""
    thoughts, position = [], 0
    while found := _THOUGHT.match(text, position):
        thoughts.append(found[2].strip())
        position = found.end()
    return text[position:], "\n".join(thoughts)
