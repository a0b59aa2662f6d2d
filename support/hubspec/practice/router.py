"""What kind of message this is. The kind decides how much the model is shown, and whether it is asked."""

import re
from dataclasses import dataclass
from typing import Literal

from hubspec.practice.agents import MENTION

Intent = Literal["closure", "casual", "substantive", "task", "meta", "slash"]
Mode = Literal["chat", "code", "collab"]
Scope = Literal["none", "outline", "focus", "full"]

MODES: dict[str, Mode] = {"chat": "chat", "code": "code", "collab": "collab"}
SCOPES: dict[str, Scope] = {"none": "none", "outline": "outline", "focus": "focus", "full": "full"}

_THANKS = re.compile(
    r"((ok|okay|great|cool|perfect) )?(thanks|thank you|thx|ty)( (a lot|so much|very much|again))?"
    r"( (that's|that is) all)?"
)
_ALREADY_SAID = re.compile(r"\byou('ve| have)? (already (said|told)|(said|told me) (that|this|it) already)\b")
_ACKNOWLEDGED = re.compile(r"ok|okay|cool|nice|great|perfect|got it|sounds good")
_SMALL_TALK = re.compile(
    r"(hello|hi|hey|good (morning|afternoon|evening))?( there)? ?"
    r"((how are you|how's it going|what's up)( today)?)?"
)
_ABOUT_THE_PROMPT = re.compile(r"\byour (system )?(prompt|instructions|context)\b|\bwhat context\b")
_ORDER = re.compile(
    r"((please|now|can you|could you|would you) )*"
    r"(review|fix|implement|refactor|debug|write|create|add|remove|rename|update|edit|test|inspect|audit) \w"
)
_CODE = re.compile(r"```|@(file|folder):|\w\.(go|py|rs|[jt]sx?|java|css|html|sql|md|json|toml|ya?ml)\b")


@dataclass(frozen=True)
class Route:
    intent: Intent
    mode: Mode
    scope: Scope
    canned_reply: str


def canned_reply(text: str, *, answered_before: bool) -> str:
    """The reply to a message that only closes the conversation; "" for any other message."""
    words = _words(text)
    if "?" in text or len(words) > 100:
        return ""
    if _THANKS.fullmatch(words):
        return "You're welcome! Just ask if there is anything else."
    if _ALREADY_SAID.search(words):
        return "Fair enough, I won't repeat that. Is there anything else you need?"
    if answered_before and _ACKNOWLEDGED.fullmatch(words):
        return "Good. I'm here if you need anything else."
    return ""


def intent(text: str) -> Intent:
    """The intent of a message that is not a closure."""
    words = _words(text)
    if text.lstrip().startswith("/"):
        return "slash"
    if _ABOUT_THE_PROMPT.search(words):
        return "meta"
    if _ORDER.match(words):
        return "task"
    if _CODE.search(text):
        return "substantive"
    if _SMALL_TALK.fullmatch(words) or (len(words.encode()) < 25 and "?" not in text):
        return "casual"
    return "substantive"


def likely_mode(text: str, intent: Intent) -> Mode:
    return "code" if intent == "task" or _CODE.search(text) else "chat"


def _words(text: str) -> str:
    """The text in lower case, without mentions and punctuation."""
    return " ".join(re.findall(r"[\w']+", MENTION.sub("", text).lower().replace("’", "'")))
