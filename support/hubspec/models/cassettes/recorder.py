"""Turn one scenario's calls to a real model into a cassette."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from urllib.parse import urlsplit

from hubspec.models.cassettes.format import FORMAT, Cassette, Recording, Source
from hubspec.models.cassettes.shelf import Shelf
from hubspec.models.cassettes.steadying import steady, steady_entries
from hubspec.models.exchange import Answer, Question
from hubspec.models.scripts import Script
from hubspec.profiles import ModelSettings


class Recorder:
    def __init__(self, shelf: Shelf, settings: ModelSettings, script: Script) -> None:
        self._shelf, self._ignore = shelf, script.replay.ignore
        address = urlsplit(settings.url or "")
        url = f"{address.scheme}://{address.netloc.rpartition('@')[2]}{address.path}"
        self._source = Source(kind=settings.kind, url=url, model=settings.model, options=settings.options)

    def save(self, key: str, markers: Sequence[str], calls: Iterable[tuple[Question, Answer | None]]) -> None:
        """`calls` are in the order of asking. One that the scenario did not wait for has no answer."""
        cassette = Cassette(
            format=FORMAT,
            scenario=key,
            recorded_at=datetime.now(UTC).isoformat(timespec="seconds"),
            source=self._source,
            markers=tuple(markers),
            calls=tuple(self._recording(question, answer, markers) for question, answer in calls),
        )
        self._shelf.save(cassette)

    def _recording(self, question: Question, answer: Answer | None, markers: Sequence[str]) -> Recording:
        said = answer or Answer()
        return Recording(
            agent=question.agent,
            stage=question.stage,
            model=self._source.model or question.prompt.model,
            message=steady(question.message, markers, self._ignore),
            reply=None if answer is None else answer.text.split("\n"),
            thinking=said.thinking.split("\n") if said.thinking else [],
            tool_calls=said.tool_calls,
            cut_short=said.cut_short,
            status=said.status,
            tools=question.prompt.tools,
            prompt=steady_entries(question.prompt, markers, self._ignore),
        )
