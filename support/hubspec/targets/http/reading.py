"""From one request's answer to pieces, by the profile's paths."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any, TypeVar

from hubspec.conversation import ASSISTANT, Handover, Sight, Tokens, ToolCall
from hubspec.conversation.agent_names import agent_named
from hubspec.errors import Broken, Unreadable
from hubspec.protocols.parsing import ended_early
from hubspec.targets.driver import ScenarioContext
from hubspec.targets.http import misses, shapes
from hubspec.targets.http.events import Event, Feed
from hubspec.targets.http.history import Exchange
from hubspec.targets.http.settings import HttpSettings
from hubspec.targets.http.shapes import search
from hubspec.targets.http.templates import as_text
from hubspec.targets.pieces import Answer, Piece, cut_stream
from hubspec.text.wording import count, shorten

T = TypeVar("T")


class Reading:
    def __init__(
        self, settings: HttpSettings, scenario: ScenarioContext, exchange: Exchange, doubts: dict[str, bool]
    ) -> None:
        self.conversation_id: Any = None
        self.has_failed = False
        self.has_substance = False
        """Whether the bot has said or done anything."""
        self._settings, self._scenario, self._exchange = settings, scenario, exchange
        self._paths = misses.paths(settings)
        self._doubts, self._found = doubts, set[Sight]()
        self._suspicions: dict[Sight, Broken] = {}
        # A speaker whom the path does not name must not pass for the agent that I addressed.
        self._agent = ASSISTANT if settings.agent else ""

    def whole(self, data: Any) -> Iterator[Piece]:
        """An answer that is one JSON value."""
        settings = self._settings
        if settings.streams:
            self._scenario.blind_spots[Sight.STREAM] = Broken(
                "The answer came in one piece, not as a stream."
            )
        if settings.reply is None and not isinstance(data, str):
            raise self._no_reply(data)
        if settings.events is None or search(settings.error, data):
            yield from self._pieces(data, search(settings.reply or "@", data), between="\n\n")
        else:
            self.conversation_id = search(settings.conversation_id, data)
            for number, event in enumerate(shapes.each_of(search(settings.events, data))):
                for piece in self._pieces(event, search(settings.reply, event), between="\n\n"):
                    yield replace(piece, key=str(number)) if isinstance(piece, Answer) else piece
            if Sight.TOKENS not in self._found:
                yield from self._find(Sight.TOKENS, data, shapes.tokens)
        if not (self.has_substance or self._is_silence(data)):
            raise self._no_reply(data)
        self._note_blind_spots()

    def text(self, texts: Iterable[str]) -> Iterator[Piece]:
        """An answer that is plain text, in which no path can find anything."""
        for text in texts:
            self.has_substance = True
            yield Answer(text)
        self._scenario.blind_spots |= {
            sight: misses.missed(sight, path) for sight, path in self._paths.items()
        }

    def stream(self, feed: Feed) -> Iterator[Piece]:
        settings, has_ended, unread, is_empty = self._settings, False, list[str](), True
        for event in feed.events:
            data, is_empty = event.data, False
            is_end = bool(search(settings.end, data)) or (event.is_last and not settings.end)
            pieces = [] if event.is_last else list(self._pieces(data, self._said(event, data, is_end), ""))
            yield from pieces
            if not (pieces or event.is_last or search(settings.ignore, data)):
                if shapes.is_error_event(data) and not self.has_failed:
                    raise _unread_error(event)
                if settings.ignore and not (is_end or self._is_known(data)):
                    raise _unknown(event)
                unread.append(event.text)
            has_ended |= is_end
            if event.is_last or (is_end and feed.is_socket):
                break
            # A server may still count tokens or save the turn, which hanging up at once would cancel.
            if has_ended or self.has_failed or (feed.is_socket and not settings.end and self.has_substance):
                feed.stop_after(self._scenario.timeouts.quiet)
        self._check_stream(has_ended, is_empty, unread)
        self._note_blind_spots()

    def holds_substance(self, event: Event) -> bool:
        data = event.data
        said = self._said(event, data, bool(search(self._settings.end, data)))
        pieces = [] if event.is_last else list(self._pieces(data, said, ""))
        told = (each for each in pieces if not isinstance(each, Tokens))
        return any(not isinstance(each, Answer) or each.text or each.buttons for each in told)

    def _check_stream(self, has_ended: bool, is_empty: bool, unread: list[str]) -> None:
        end = self._settings.end
        if is_empty:
            raise Unreadable(
                "The stream closed without a single event.",
                cure='If its content type does not say what it really is, set "format" in the profile.',
            )
        if end and not (has_ended or self.has_failed):
            raise cut_stream(f'the event that ends a turn ("{end}")')
        if unread and not self.has_substance:
            raise self._no_reply(" ".join(unread[:5]))
        if not self._settings.ignore and len(unread) > has_ended:
            passed_over = count(len(unread) - has_ended, "event")
            self._scenario.notes.append(f"No path took anything from {passed_over}: {shorten(unread[0])}")

    def _said(self, event: Event, data: Any, is_end: bool) -> Any:
        if self._settings.reply is not None:
            return search(self._settings.reply, data)
        if event.text.lstrip().startswith('{"') and not (is_end or self._is_known(data)):
            raise self._no_reply(event.text)
        is_text = not (is_end or event.text.lstrip().startswith('{"') or search(self._settings.ignore, data))
        return event.text if is_text else None

    def _is_known(self, data: Any) -> bool:
        """Whether a path finds something in it, even if that is nothing new."""
        settings = self._settings
        paths = (*self._paths.values(), settings.error, settings.conversation_id, settings.ignore)
        return any(search(path, data) for path in paths)

    def _pieces(self, data: Any, reply: Any, between: str) -> Iterator[Piece]:
        settings = self._settings
        if (identifier := search(settings.conversation_id, data)) is not None and identifier is not False:
            self.conversation_id = identifier
        speaker = next(self._find(Sight.AGENTS, data, as_text), "")
        handovers = list(self._find(Sight.HANDOVERS, data, shapes.handover))
        # An event that holds both may be the giver's last or the receiver's first.
        is_giving = bool(speaker and handovers) and not agent_named(speaker, [each.to for each in handovers])
        if not is_giving:
            yield from self._hand_over(handovers)
        self._agent = speaker or self._agent
        yield from self._work(data, reply, between)
        if is_giving:
            yield from self._hand_over(handovers)

    def _hand_over(self, handovers: list[Handover]) -> Iterator[Piece]:
        for each in handovers:
            yield replace(each, agent=each.agent or ("" if self._agent == ASSISTANT else self._agent))
            self._agent = each.to

    def _work(self, data: Any, reply: Any, between: str) -> Iterator[Piece]:
        settings = self._settings
        calls = [each for each in self._find(Sight.TOOL_CALLS, data, shapes.call) if not self._repeats(each)]
        self._note_missing_arguments(data)
        yield from (replace(call, agent=self._agent) for call in calls)
        yield from self._results(data)
        if error := search(settings.error, data):
            if not self.has_failed:
                yield Answer(as_text(error), is_error=True, raw=data, agent=self._agent)
            self.has_failed = self.has_substance = True
            return
        text, thinking = shapes.text(reply, between), shapes.text(search(settings.thinking, data), between)
        buttons = dict(self._find(Sight.BUTTONS, data, shapes.button))
        cut_off = bool(search(settings.cut_off, data)) if settings.cut_off else ended_early(data)
        # Checks on the answer's fields need a message, also where a whole answer holds only calls.
        if text is not None or thinking is not None or buttons or cut_off or (calls and between):
            self.has_substance |= text is not None or cut_off
            yield Answer(
                text or "", thinking or "", raw=data, cut_off=cut_off, agent=self._agent, buttons=buttons
            )
        yield from (
            replace(each, agent=self._agent) for each in self._find(Sight.APPROVALS, data, shapes.approval)
        )
        yield from self._find(Sight.TOKENS, data, shapes.tokens)

    def _note_missing_arguments(self, data: Any) -> None:
        path = self._settings.tool_calls
        for found in filter(shapes.lacks_arguments, shapes.each_of(search(path, data))):
            self._scenario.gaps[Sight.TOOL_ARGUMENTS] = misses.no_arguments(
                shapes.call(found).name, path or ""
            )

    def _results(self, data: Any) -> Iterator[Piece]:
        results = list(self._find(Sight.TOOL_RESULTS, data, shapes.result))
        failed = {each.call or each.name for each in results if each.failed}
        for result in results:
            if (result.call or result.name) not in failed and (
                error := misses.lost_failure(result, self._paths[Sight.TOOL_RESULTS], data)
            ):
                self._scenario.blind_spots[Sight.TOOL_RESULTS] = error
            if not (result.name or self._scenario.timeline.call(result.call) or self._is_open(result.call)):
                sign = f'the result of the call "{shorten(result.call, 60)}"'
                path = self._paths[Sight.TOOL_CALLS]
                self._scenario.blind_spots[Sight.TOOL_CALLS] = misses.missed(Sight.TOOL_CALLS, path, sign)
            yield result

    def _is_open(self, call: str) -> bool:
        return self._exchange.open_call(call) is not None

    def _repeats(self, call: ToolCall) -> bool:
        """A call that waited for my approval may be announced again when the turn goes on."""
        earlier = self._exchange.open_call(call.id)
        return earlier is not None and (earlier["name"], earlier["arguments"]) == (call.name, call.arguments)

    def _find(self, sight: Sight, data: Any, read: Callable[[Any], T | None]) -> Iterator[T]:
        if (path := self._paths.get(sight)) is None:
            return
        if found := list(filter(None, map(read, shapes.each_of(search(path, data))))):
            self._found.add(sight)
            self._doubts[misses.doubt(sight, path)] = False
            self.has_substance |= sight not in (Sight.AGENTS, Sight.TOKENS)
        elif not search(self._settings.ignore, data) and (error := misses.look_elsewhere(sight, path, data)):
            self._suspicions.setdefault(sight, error)
        yield from found

    def _note_blind_spots(self) -> None:
        if Sight.AGENTS in self._paths and self.has_substance and not self.has_failed:
            self._suspicions[Sight.AGENTS] = misses.missed(Sight.AGENTS, self._paths[Sight.AGENTS])
        for sight in self._suspicions.keys() - self._found:
            self._scenario.blind_spots[sight] = self._suspicions[sight]

    def _is_silence(self, data: Any) -> bool:
        """A wrong path into a list also finds [], so silence takes a list that is itself empty."""
        path = self._settings.events or self._settings.reply or "@"
        outer = re.split(r"[^\w.]", path)[0].rstrip(".") or "@"
        return search(outer, data) == [] or (
            not self._settings.events and search(path, data) not in (None, [])
        )

    def _no_reply(self, data: Any) -> Unreadable:
        path = self._settings.reply
        fault = f'has nothing at "{path}"' if path else "is JSON, not plain text"
        return Unreadable(
            f"The answer {fault}: {shorten(as_text(data))}",
            cure='Set "reply" in the profile to where the text is.',
        )


def _unread_error(event: Event) -> Unreadable:
    return Unreadable(
        f"The target seems to report an error, but no path reads it: {shorten(event.text)}",
        cure='Let "error" in the profile find it or, if it means nothing, add it to "ignore".',
    )


def _unknown(event: Event) -> Unreadable:
    return Unreadable(
        f"The target sent an event that the profile does not know, so the turn cannot be read: "
        f"{shorten(event.text)}",
        cure='Let one of the paths in the profile find it or, if it means nothing, add it to "ignore".',
    )
