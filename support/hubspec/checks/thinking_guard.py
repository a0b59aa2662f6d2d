"""Thinking is taken out of a reply with its tags, so a check that forbids those tags cannot see them."""

import re
from collections.abc import Sequence
from typing import Any

from hamcrest.core.matcher import Matcher

from hubspec.checks.queries import Evidence
from hubspec.checks.worded_matcher import Worded
from hubspec.conversation import Message
from hubspec.errors import Broken
from hubspec.text.thinking import TAGS

_ANY_TAG = "<tag></tag>[tag][/tag]"


def refuse_hidden_tags(
    evidence: Sequence[Evidence[Any]], matcher: Matcher[Any], wanted: Matcher[Any]
) -> None:
    """Raises Broken if the text is as `wanted` only because a tag was taken out."""
    for each in evidence:
        if not (isinstance(matcher, Worded) and any(map(_had_tags, each.messages))):
            continue
        for tag in TAGS:
            # Neither a check on the word "think" nor one on any tag at all is about thinking.
            is_about_it = re.search(r"[<>\[\]◁▷]", matcher.quote(tag) or "") and not matcher.quote(_ANY_TAG)
            if is_about_it and wanted.matches(each.value) and not wanted.matches(tag + each.value):
                raise Broken(
                    f"{each.name or 'The reply'} came with thinking, which is taken out with its tags "
                    f'before any check. So a check against "{tag}" cannot fail.',
                    cure="Check for words that the user must not see, or remove this step.",
                )


def _had_tags(message: Message) -> bool:
    """A stream may split a tag, so thinking counts too, unless it came in a field of its own."""
    sent = str(message.raw).lower()
    came_apart = re.search(r"'(reasoning|reasoning_content|thinking)': ['\"]", sent)
    return any(tag.lower() in sent for tag in TAGS) or bool(message.thinking and not came_apart)
