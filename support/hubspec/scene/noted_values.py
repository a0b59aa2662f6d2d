"""Values that a scenario notes, and the `{name}` that stands for each from then on."""

import copy
import dataclasses
import json
import re
from collections.abc import Callable
from typing import Any

from hubspec.checks import Pattern, Subject, fields
from hubspec.checks.mismatches import cut_off
from hubspec.errors import BadInput, Failed
from hubspec.text.reading import shown
from hubspec.text.typos import typo_of
from hubspec.text.wording import shorten, suggest
from hubspec.text.words import WithValue, after_value, before_value

NAME = r"[^\W\d][\w-]*(?: [\w-]+)*"
_MARK = re.compile(rf"(?<!\\[pPN])\{{({NAME})\}}")  # in a pattern, \p{L} is a letter
# Where a pattern leaves open what stands beside a mark.
_OPEN_BEFORE = re.compile(r"(?:\A|(?<!\\)[(|]|\(\?:|\.[*+]\??)\Z")
_OPEN_AFTER = re.compile(r"\Z|[)|]|\.[*+]|\\s\*")
_TAKEN = ("collaboration", "agent", "others")


def as_name(name: str) -> str:
    if name in _TAKEN:
        raise BadInput(f"{{{name}}} already has a meaning.", cure="Choose another name.")
    if len(name) < 2 or not re.fullmatch(NAME, name):
        raise BadInput(f'"{shorten(name, 60)}" cannot name a value.', cure='Use a word, such as "ticket".')
    return name


class Noted:
    def __init__(self) -> None:
        self.values: dict[str, str] = {}
        self._unfilled: list[tuple[str, bool]] = []
        """Each name that stood for nothing, with whether it was in a check."""

    def note(self, pattern: Pattern, subject: Subject, name: str) -> None:
        """The first match, as it is shown."""
        self._refuse_unfilled(name)
        passages = subject.final()
        for passage in passages:
            if found := pattern.find(shown(passage.text)) or pattern.find(passage.text):
                if not passage.whole and found != pattern.find(shown(passage.text) + "0x"):
                    raise cut_off(passage)
                self.values[name] = found
                return
        if partial := [each for each in passages if not each.whole]:
            raise cut_off(partial[0])
        raise Failed(
            f'Nothing matches "{pattern.source}", so there is nothing to note as "{name}":',
            details=[f"{each.name}: {shorten(each.text, 300) or '(empty)'}" for each in passages[-3:]],
        )

    def fill(self, value: Any, *, in_check: bool = False) -> Any:
        """A text or a pattern, or whatever a step's words and table made of such, with the values in it."""
        filled = _each_text(value, lambda text, is_pattern: self._fill_text(text, is_pattern, in_check))
        if self.values:
            self._refuse_unfilled()
        return filled

    def _fill_text(self, text: str, is_pattern: bool, in_check: bool) -> str:
        names = _MARK.findall(text)
        self._unfilled += [(name, in_check) for name in names if name not in (*self.values, "collaboration")]
        if self.values.keys().isdisjoint(names):
            return text
        if is_pattern:
            return _MARK.sub(self._in_pattern, text)
        escape = str if fields.parse(text) is fields.ABSENT else _in_json
        filled = _MARK.sub(lambda mark: escape(self.values.get(mark[1], mark[0])), text)
        return self._with_edges(text, filled) if in_check else filled

    def _in_pattern(self, mark: re.Match[str]) -> str:
        if (value := self.values.get(mark[1])) is None:
            return mark[0]
        before = before_value(value) if _OPEN_BEFORE.search(mark.string, 0, mark.start()) else ""
        after = after_value(value) if _OPEN_AFTER.match(mark.string, mark.end()) else ""
        return f"(?:{before}{re.escape(value)}{after})"

    def _with_edges(self, text: str, filled: str) -> str:
        """In the middle of a text, the words around a value already keep it from being part of another."""
        found = WithValue(filled)
        for name, value in self.values.items():
            if text.lstrip().startswith(f"{{{name}}}"):
                found.before = before_value(value)
            if text.rstrip().endswith(f"{{{name}}}"):
                found.after = after_value(value)
        return found if found.before or found.after else filled

    def _refuse_unfilled(self, *coming: str) -> None:
        """A check against a name that stands for nothing would pass. In a message, braces may be meant."""
        known, unfilled, self._unfilled = [*self.values, *coming], self._unfilled, []
        for name, in_check in unfilled:
            if name in coming:
                raise BadInput(f"{{{name}}} was used before it was noted.", cure="Note it first.")
            if in_check or (name not in _TAKEN and typo_of(name, known)):
                raise BadInput(
                    f"{{{name}}} stands for nothing that has been noted. {suggest(name, known)}",
                    cure=rf'To look for the braces themselves, write: matches "\{{{name}\}}"' * in_check,
                )
            self._unfilled.append((name, in_check))


def _each_text(value: Any, change: Callable[[str, bool], str]) -> Any:
    """`change` is also told whether the text is a pattern."""
    if isinstance(value, str):
        return change(value, False)
    if isinstance(value, Pattern):
        source = change(value.source, True)
        return value if source == value.source else Pattern(source)
    if type(value) in (list, tuple):
        return type(value)(_each_text(each, change) for each in value)
    if type(value) in (dict, fields.Cells):
        table = copy.copy(value)  # with its heading
        table.update({key: _each_text(each, change) for key, each in value.items()})
        return table
    if dataclasses.is_dataclass(value) and not isinstance(value, type) and _is_frozen(value):
        old = {each.name: getattr(value, each.name) for each in dataclasses.fields(value) if each.init}
        return value if (new := _each_text(old, change)) == old else dataclasses.replace(value, **new)
    return value


def _is_frozen(value: Any) -> bool:
    """Those are plain values. A step inside another is not, and is filled when it runs."""
    return bool(value.__dataclass_params__.frozen)


def _in_json(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]
