"""Turn one scenario's calls to a real model into a cassette."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from urllib.parse import urlsplit

from hubspec.profiles import ModelSettings
from hubspec.protocols.forms import ModelAnswer
from hubspec.standin.cassettes.drift import normalise, normalise_prompt
from hubspec.standin.cassettes.store import (
    FORMAT,
    Cassette,
    CassetteStore,
    RecordedCall,
    RecordedTokens,
    Recording,
    Source,
)
from hubspec.standin.scripts import Question, Script


class Recorder:
    def __init__(self, store: CassetteStore, settings: ModelSettings, script: Script) -> None:
        self._store, self._ignore = store, script.replay.ignore
        address = urlsplit(settings.url or "")
        url = f"{address.scheme}://{address.netloc.rpartition('@')[2]}{address.path}"
        self._source = Source(kind=settings.kind, url=url, model=settings.model, options=settings.options)

    def save(
        self, key: str, markers: Sequence[str], calls: Iterable[tuple[Question, ModelAnswer | None]]
    ) -> None:
        """`calls` are in the order of asking. One that the scenario did not wait for has no answer."""
        cassette = Cassette(
            format=FORMAT,
            scenario=key,
            recorded_at=datetime.now(UTC).isoformat(timespec="seconds"),
            source=self._source,
            markers=tuple(markers),
            calls=tuple(self._recording(question, answer, markers) for question, answer in calls),
        )
        self._store.save(cassette)

    def _recording(self, question: Question, answer: ModelAnswer | None, markers: Sequence[str]) -> Recording:
        said = answer or ModelAnswer()
        return Recording(
            agent=question.agent,
            stage=question.stage,
            model=self._source.model or question.prompt.model,
            message=normalise(question.message, markers, self._ignore),
            reply=None if answer is None else answer.text.split("\n"),
            thinking=said.thinking.split("\n") if said.thinking else [],
            tool_calls=tuple(
                RecordedCall(name=call.name, arguments=call.arguments) for call in said.tool_calls
            ),
            cut_short=said.cut_short,
            status=said.status,
            tokens=RecordedTokens(**asdict(said.tokens)) if said.tokens else None,
            tools=question.prompt.tools,
            prompt=normalise_prompt(question.prompt, markers, self._ignore),
        )
