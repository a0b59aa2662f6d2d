"""Bring a step to a plain form that all its rewordings share, by the tables in english.toml.

`the bot's answer mustn't include "hi"` and `the reply does not contain "hi"` both become
`reply not contain Q0`. A word that no rule accounts for stays, and so keeps the two apart.
"""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

_STRICT_BOUND = re.compile(
    r"\b(less|more) than (\d+)(?= (?:character|word|byte|bullet|time|token|task|turn)\b)"
)

_Rules = list[tuple[re.Pattern[str], str]]


@dataclass(frozen=True)
class English:
    forms: dict[str, str]
    """Each form of a word, and its plain word. A past form has `ed` before it."""
    rules: dict[str, _Rules]
    numbers: dict[str, str]
    topics: dict[str, str]
    words: frozenset[str]


@cache
def english() -> English:
    data = tomllib.loads(Path(__file__).with_name("english.toml").read_text(encoding="utf-8"))

    names = "|".join(sorted(data["shorthand"], key=len, reverse=True))

    def compiled(pattern: str) -> re.Pattern[str]:
        spelt_out = re.sub(
            rf"(?:{names})(?!\(\\d)", lambda name: f"(?:{data['shorthand'][name[0]]})", pattern
        )
        return re.compile(rf"(?<!\S)(?:{spelt_out})(?!\S)")

    forms = {
        form: past + word
        for word, synonyms in data["words"].items()
        for synonym in (word, *synonyms.split())
        for form, past in _inflections(synonym)
    } | {form: word for word, others in data["irregular"].items() for form in others.split()}
    rules = {
        name: [(compiled(old), new) for old, new in each.items()] for name, each in data["rules"].items()
    }
    topics = {word: topic for topic, words in data["topics"].items() for word in words.split()}
    in_rules = re.findall(
        r"(?<![\\\w])[a-z]{2,}", " ".join(old for each in data["rules"].values() for old in each)
    )
    return English(forms, rules, data["numbers"], topics, frozenset({*forms, *in_rules, *data["numbers"]}))


def _inflections(word: str) -> Iterator[tuple[str, str]]:
    root = re.sub(r"(?<=[^aeiou])y$", "i", word)
    yield word, ""
    yield root + ("es" if root.endswith(("i", "s", "ch", "sh")) else "s"), ""
    yield word.removesuffix("e") + "ing", ""
    yield root.removesuffix("e") + "ed", "ed "


def _apply(name: str, text: str) -> str:
    for old, new in english().rules[name]:
        text, changes = old.subn(new, text)
        if changes:
            text = " ".join(text.split())
    return text


def plain_words(text: str) -> str:
    """Each word by itself, without its ending. `text` is in lower case, but for the marks of its values."""
    words = _apply("spelling", " ".join(re.sub(r"('s\b|[,:])", r" \1 ", text).split())).split()
    plain = (english().forms.get(word, re.sub(r"(?<=\w\w[^sui])s$", "", word)) for word in words)
    return " ".join(filter(None, plain))


@lru_cache(maxsize=8192)
def plain_form(text: str, *, is_check: bool) -> str:
    form = _apply("check" if is_check else "action", _apply("grammar", plain_words(text)))
    return _STRICT_BOUND.sub(_inclusive, form)


def _inclusive(bound: re.Match[str]) -> str:
    """Of whole things, less than 200 is at most 199."""
    return f"at most {int(bound[2]) - 1}" if bound[1] == "less" else f"at least {int(bound[2]) + 1}"
