"""`hubspec capture`: turn a conversation that went wrong into a scenario.

sources        where it comes from: a run, a hub or pasted text
chat           my side of a chat, with checks on the replies
collaboration  the same for a collaboration
proposals      checks that fail on a given text
"""

from collections.abc import Sequence
from pathlib import Path

from hubspec.authoring.capture.chat import write_chat
from hubspec.authoring.capture.collaboration import write_collaboration
from hubspec.authoring.capture.sources import Captured
from hubspec.convert.draft import Draft
from hubspec.errors import BadInput
from hubspec.profiles import Project
from hubspec.secrets import mask
from hubspec.text.folding import find


def as_feature(captured: Captured, project: Project, *, name: str, bad: Sequence[str] = ()) -> str:
    """`bad` is text that should not have been said."""
    said = [message.text for message in captured.messages if message.is_answer]
    for text in bad:
        if not any(find(text, each) for each in said):
            raise BadInput(f'No agent says "{text}" in this conversation, so that check would not fail.')
    draft = Draft(Path(name), project)
    draft.name, draft.tags = name, ["captured"]
    draft.description = f"Captured from {captured.origin}. Each check under a comment fails on what was said."
    write = write_collaboration if captured.collaboration else write_chat
    write(draft, captured, [*bad, *captured.offending])
    return mask(draft.text())
