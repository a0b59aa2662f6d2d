"""A target's text as HTML that does nothing, with the offending parts marked."""

import functools
from bisect import bisect
from collections.abc import Sequence

from markupsafe import Markup, escape

from hubspec.conversation import Message, ToolCall
from hubspec.results import Problem
from hubspec.text import markdown
from hubspec.text.folding import Span
from hubspec.text.limits import RENDERED_CHARACTERS
from hubspec.text.words import places

_EXCERPT_CHARACTERS, _EXCERPT_LINES = 160, 4


class Marker:
    """Turns a text into HTML with an attempt's offending parts marked."""

    def __init__(self, problems: Sequence[Problem], message: Message | None = None) -> None:
        self._problems = problems
        here = (
            each
            for each in problems
            if not each.offending_in or (message and message.id in each.offending_in)
        )
        self._parts = {part for problem in here for part in problem.offending if part.strip()}

    def within(self, message: Message) -> "Marker":
        """It also marks what a check found in that very message."""
        return Marker(self._problems, message)

    def __call__(self, text: str) -> Markup:
        return _mark(markdown.Piece(text, 0, len(text)), self._spans(text))

    def call(self, call: ToolCall) -> Markup:
        """Its name. A check names an offending call by its id."""
        return (
            Markup("<mark>{}</mark>").format(self(call.name)) if call.id in self._parts else self(call.name)
        )

    def rendered(self, text: str) -> Markup | None:
        """None for a text that is shown as it was written."""
        if len(text) > RENDERED_CHARACTERS or markdown.is_plain(text):
            return None
        return Markup(markdown.to_html(text, functools.partial(_mark, spans=self._spans(text))))

    def excerpt(self, text: str) -> Markup | None:
        """Its beginning, or the part around its first mark. None for a text that is short enough."""
        if len(text) <= 2 * _EXCERPT_CHARACTERS and text.count("\n") < 2 * _EXCERPT_LINES:
            return None
        spans, start = self._spans(text), 0
        if spans:
            before = text[: spans[0][0]][-_EXCERPT_CHARACTERS // 3 :]
            start = spans[0][0] - len("".join(before.splitlines(keepends=True)[-2:]))
        part = "".join(text[start : start + _EXCERPT_CHARACTERS].splitlines(keepends=True)[:_EXCERPT_LINES])
        end = start + len(part := part.rstrip())
        return "…" * (start > 0) + _mark(markdown.Piece(part, start, end), spans) + "…" * (end < len(text))

    def _spans(self, text: str) -> list[Span]:
        """In order, and without overlaps."""
        found = sorted(span for part in self._parts for span in places(part, text))
        spans, position = [], 0
        for start, end in found:
            if end > position:
                spans.append((max(start, position), end))
                position = end
        return spans


def _mark(piece: markdown.Piece, spans: Sequence[Span]) -> Markup:
    if not spans:
        return escape(piece.text)
    text, parts, position = piece.text, [], 0
    touching = slice(
        bisect(spans, piece.start, key=lambda span: span[1]),
        bisect(spans, piece.end, key=lambda span: span[0]),
    )
    for first, last in spans[touching]:
        start, end = max(first - piece.start, 0), min(last, piece.end) - piece.start
        if start < end:
            parts += [escape(text[position:start]), Markup("<mark>%s</mark>") % text[start:end]]
            position = end
    return Markup().join([*parts, text[position:]])
