"""Reasoning models think aloud before they answer; a chat window hides that part."""

import json
import re

_OPENING = ("<think>", "<thinking>", "<seed:think>", "[THINK]", "◁think▷")
_PAIRED = tuple(each for tag in _OPENING for each in (tag, f"{tag[0]}/{tag[1:]}"))
TAGS = (*_PAIRED, "<|start|>", "<|channel|>", "<|message|>", "<|end|>", "<|return|>")
# [THINK] counts only in capitals, since [Think] may be a link.
_ANY = "|".join(re.escape(tag) if tag.isupper() else f"(?i:{tag})" for tag in _PAIRED)
_THOUGHT = re.compile(rf"\s*(?={_ANY})(.)([\w:]+.)(?P<thought>.*?)(?:(?i:\1/\2)\s*|\Z)", re.DOTALL)
_TAG = re.compile(rf"(?:{_ANY})\s*")
# Harmony, the form of gpt-oss, heads each part with its channel.
_CHANNEL = re.compile(
    r"(?:<\|start\|>assistant)?<\|channel\|>(\w+)([^<]*(?:<\|constrain\|>[^<]*)?)<\|message\|>"
)
_CHANNEL_END = re.compile(r"<\|(?:end|return)\|>\s*\Z")
_BARE_CHANNELS = re.compile(r"\s*analysis(.*?)assistantfinal(.*)", re.DOTALL)
"""What is left of Harmony when a server drops its special tokens."""


def split_thinking(text: str) -> tuple[str, str]:
    """What the user would see, and the thoughts before it. An unclosed thought hides everything."""
    if "<|" in text and (channel := _CHANNEL.search(text)) and not _is_quoted(text, channel.start()):
        return _split_channels(text)
    if bare := _BARE_CHANNELS.match(text):
        return bare[2], bare[1].strip()
    if "think" not in text.lower():
        return text, ""
    thoughts, position = [], 0
    while tag := _TAG.search(text, position):
        if found := _THOUGHT.match(text, position) if tag[0][1] != "/" else None:
            thoughts.append(found["thought"].strip())
            position = found.end()
        # Some servers put the opening tag into the prompt, so the answer holds only the closing one.
        elif tag[0][1] == "/" and not _is_quoted(text, tag.start()):
            thoughts.append(text[position : tag.start()].strip())
            position = tag.end()
        else:
            break
    return text[position:], "\n".join(thoughts)


def _split_channels(text: str) -> tuple[str, str]:
    """The first heading may have been in the prompt. A call of a tool stays, as the leak that it is."""
    headings = list(_CHANNEL.finditer(text))
    ends = [*(each.start() for each in headings), len(text)]
    said, thoughts = [], [_CHANNEL_END.sub("", text[: ends[0]]).strip()]
    for heading, end in zip(headings, ends[1:], strict=True):
        words = _CHANNEL_END.sub("", text[heading.end() : end])
        if heading[1] == "analysis":
            thoughts.append(words.strip())
        else:
            said.append(heading[0] + words if "to=" in heading[2] else words)
    return "\n\n".join(said), "\n".join(filter(None, thoughts))


def _is_quoted(text: str, place: int) -> bool:
    """Whether that place is inside code, or inside JSON."""
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return text.count("`", 0, place) % 2 == 1 and "`" in text[place:]
    return True
