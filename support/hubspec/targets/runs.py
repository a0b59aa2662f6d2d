"""What the kinds for frameworks share: a run is a stream of events, and may end with interrupts to answer."""

from collections.abc import Iterator
from typing import Any, Self

from pydantic import JsonValue, model_validator

from hubspec.conversation import Approval, Sight
from hubspec.errors import BadInput, Unreadable
from hubspec.net.http import Stream
from hubspec.net.streams import ServerEvent, read_sse
from hubspec.targets.driver import DriverSettings, ScenarioContext
from hubspec.text.wording import shorten

TEAMWORK = frozenset(
    {
        *(Sight.MESSAGES, Sight.STREAM, Sight.TOKENS, Sight.AGENTS, Sight.HANDOVERS, Sight.APPROVALS),
        *(Sight.TOOL_CALLS, Sight.TOOL_ARGUMENTS, Sight.TOOL_RESULTS),
    }
)
"""What a protocol shows if it shows all that a team does."""


class RunSettings(DriverSettings):
    headers: dict[str, str] = {}
    body: dict[str, JsonValue] = {}
    """Added to every request for a run."""
    approve: JsonValue = None
    decline: JsonValue = None

    @model_validator(mode="after")
    def _has_both_answers(self) -> Self:
        if (self.approve is None) != (self.decline is None):
            raise ValueError('needs both "approve" and "decline", or neither')
        return self

    def answer_to(self, approval: Approval, usual: Any) -> Any:
        """What resumes its interrupt. `usual` is None where the application has chosen its own answers."""
        given = self.approve if approval.approved else self.decline
        if given is None and usual is None:
            raise BadInput(
                f'hubspec does not know what answer the target takes to "{shorten(approval.asked)}".',
                cure='Under [target], set "approve" and "decline" to the values that resume the interrupt.',
            )
        return usual if given is None else given


def login_of(scenario: ScenarioContext) -> dict[str, str]:
    """The `headers` that the profile gives the user."""
    headers = scenario.user.values.get("headers", {}) if scenario.user else {}
    if not (isinstance(headers, dict) and all(isinstance(each, str) for each in headers.values())):
        raise BadInput('The "headers" of a user should be a table of texts, such as { X-Api-Key = "..." }.')
    return headers


def events_in(stream: Stream) -> Iterator[ServerEvent]:
    media_type = stream.headers.get("content-type", "")
    if "json" in media_type or "html" in media_type:
        body = shorten(stream.read().text)
        raise Unreadable(
            f'{stream.source} should answer with a stream of events, but sent "{body}".',
            cure="Check the kind and the url in the profile.",
        )
    return read_sse(stream.chunks)
