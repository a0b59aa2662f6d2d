"""hubspec's own tags: what they ask for, and the misspellings that would silently ask for nothing."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from hubspec.errors import BadInput
from hubspec.gherkin.syntax import FeatureFile, WrittenTag
from hubspec.results.trials import Repetition
from hubspec.text.typos import typo_of


@dataclass(frozen=True)
class _Form:
    value: str
    """A regular expression. Empty for a tag that takes no value."""
    described: str
    example: str


_FORMS = {
    "trials": _Form(r"[0-9]{1,9}", "a whole number", "@trials=10"),
    "must_pass": _Form(r"[0-9]{1,9}", "a whole number", "@must_pass=8"),
    "pass_rate": _Form(r"[0-9]{1,9}(\.[0-9]+)?", "a percentage", "@pass_rate=80"),
    "examples": _Form(r".+", "the name of a spreadsheet", "@examples=faq.csv"),
    "conversations": _Form(r".+", "the name of a file of conversations", "@conversations=last-week.jsonl"),
    "always": _Form("", "no value", "@always"),
    "rows_must_pass": _Form(r"[0-9]{1,9}", "a whole number", "@rows_must_pass=190"),
    "known_failure": _Form("", "no value", "@known_failure"),
}
OUR_TAGS = frozenset(_FORMS)

_BY_LETTERS = {name.replace("_", ""): name for name in _FORMS}
_NAME_AND_VALUE = re.compile(r"([^=:(]*?)(?:(?:[=:(]+|[-_.]?(?=\d+%?$))(.*?)\)?)?")
_RIVALS = {"trials": ["pass_rate"], "must_pass": ["pass_rate"], "pass_rate": ["trials", "must_pass"]}


@dataclass(frozen=True, slots=True)
class TagSetting:
    value: str
    line: int


def read_settings(file: FeatureFile, tags: Iterable[WrittenTag]) -> dict[str, TagSetting]:
    """What the tags of one heading say. Any other tag is the user's own, and is left alone."""
    settings: dict[str, TagSetting] = {}
    for tag in tags:
        name, equals, value = tag.name.partition("=")
        form = _FORMS.get(name)
        if form is None or bool(equals) != bool(form.value) or not re.fullmatch(form.value, value):
            _report_near_miss(file, tag)
        elif settings.setdefault(name, TagSetting(value, tag.line)).value != value:
            file.report(tag.line, f"@{name} is given twice, with different values.", "Keep one.")
    return settings


def _report_near_miss(file: FeatureFile, tag: WrittenTag) -> None:
    found = _NAME_AND_VALUE.fullmatch(tag.name)
    written, value = found.groups("") if found else (tag.name, "")
    letters = re.sub(r"[-_.]", "", written).lower()
    name = _BY_LETTERS.get(typo_of(letters, _BY_LETTERS) or "")
    if name is None:
        return
    form = _FORMS[name]
    if name == "conversations" and not value:
        return  # an ordinary label
    if (
        letters not in _BY_LETTERS
        and form.value
        and (not value or (name in ("examples", "conversations") and "." not in value))
    ):
        return  # @trial and @example1 are ordinary labels
    value = value.removesuffix("%") if name == "pass_rate" else value
    if re.fullmatch(form.value, value):
        meant = f"{name}={value}" if value else name
        line = file.lines[tag.line - 1].strip().replace(f"@{tag.name}", f"@{meant}", 1)
        file.propose(tag.line, f"@{tag.name} would have no effect: it is spelt @{meant}.", line, certain=True)
    else:
        file.report(
            tag.line, f"@{tag.name} would have no effect.", f"It takes {form.described}: {form.example}"
        )


def nearest_wins(levels: Sequence[dict[str, TagSetting]]) -> dict[str, TagSetting]:
    """The settings in force, given those of each heading from the feature down."""
    settings: dict[str, TagSetting] = {}
    for level in levels:
        for name in level:
            for rival in _RIVALS.get(name, ()):
                settings.pop(rival, None)
        settings |= level
    return settings


def repetition(file: FeatureFile, settings: dict[str, TagSetting]) -> Repetition:
    given = {name: settings[name] for name in _RIVALS if name in settings}
    try:
        return Repetition(
            trials=int(given["trials"].value) if "trials" in given else None,
            must_pass=int(given["must_pass"].value) if "must_pass" in given else None,
            pass_rate=float(given["pass_rate"].value) if "pass_rate" in given else None,
        )
    except BadInput as error:
        file.report(max(setting.line for setting in given.values()), error.message, error.cure)
        return Repetition()


def refuse_clashes(file: FeatureFile, settings: dict[str, TagSetting], *, is_outline: bool) -> None:
    """A rule and a recorded conversation are each checked once, as they are."""
    clashes = {
        "always": ["conversations", "known_failure", *_RIVALS],
        "conversations": [*_RIVALS, *["an outline"] * is_outline],
    }
    for name, others in clashes.items():
        for other in (each for each in others if name in settings and (each in settings or " " in each)):
            what = other if " " in other else f"@{other}"
            file.report(settings[name].line, f"@{name} does not go with {what}.", "Keep one.")
