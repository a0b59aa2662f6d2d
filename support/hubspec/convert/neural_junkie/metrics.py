"""Transcript metrics. Each case becomes a check, and a threshold says how many of them must hold."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import accumulate

from hubspec.convert.draft import Draft
from hubspec.convert.fields import Fields
from hubspec.convert.gherkin import Words, quote
from hubspec.convert.neural_junkie.patterns import ANY_TEXT, adapted
from hubspec.targets.capabilities import RecordedAction

LATENCY = "correction_latency"

_COUNTED_WHEN_BAD = ("repeated_question", "unsupported_claim", "stale_plan")
_MASKS = re.compile("<(path|email|secret|id)>")
_AUTHORS = {"user": "me", "assistant": "an agent", "tool": "a tool", "system": "the hub"}
_ACTIONS = {
    "generated_image": RecordedAction.IMAGE,
    "tool_success": RecordedAction.TOOL,
    "applied_file_change": RecordedAction.FILE_CHANGE,
    "command_success": RecordedAction.COMMAND,
    "implementation_outcome": RecordedAction.REPORT,
    "implementation_success": RecordedAction.IMPLEMENTATION,
}


class MetricCase:
    def __init__(self, fields: Fields, draft: Draft) -> None:
        self._fields, self._draft = fields, draft
        self.metric = fields.required_choice("metric", [*_CHECKS, LATENCY])
        self.mine, self.reply = self.pattern("user_match"), self.pattern("assistant_match")

    def pattern(self, name: str, default: str = ANY_TEXT) -> str:
        if (text := self._fields.text(name)) in ("", ".*"):
            return default
        if _MASKS.search(text):
            self._draft.note(f'"{text}" looks for masked text, but hubspec checks the text as it was said.')
        return adapted(text, self._draft, multi_line=False, dot_all=True)

    def evidence(self, usual_role: str = "") -> str:
        label, pattern = self._fields.choice("evidence_label", _ACTIONS), self.pattern("evidence_match", "")
        role = self._fields.choice("evidence_role", _AUTHORS, "" if label else usual_role)
        if not (label or pattern or role in ("tool", "system")):
            raise self._fields.wrong("evidence_match", "a pattern, unless evidence_label is given")
        author = f" from {_AUTHORS[role]}" if role else ""
        matching = f" that matches {quote(pattern)}" if pattern else ""
        return f"{_ACTIONS.get(label, 'a message')}{author}{matching}"


def _answer(case: MetricCase) -> list[str]:
    return [f"some reply to {quote(case.mine)} {_matches(case.reply)}"]


def _retention(case: MetricCase) -> list[str]:
    later = case.pattern("after_user_match")
    return [f"some reply after {quote(case.mine)} and then {quote(later)} {_matches(case.reply)}"]


def _stale_plan(case: MetricCase) -> list[str]:
    return [f"no reply after {quote(case.mine)} matches {quote(case.pattern('stale_match', case.reply))}"]


def _repeated_question(case: MetricCase) -> list[str]:
    among = "" if case.reply == ANY_TEXT else f" in replies that match {quote(case.reply)}"
    return [f"no question is asked twice{among}"]


def _follow_through(case: MetricCase) -> list[str]:
    evidence = case.evidence(usual_role="tool")
    return [f"my message {quote(case.mine)} leads to {evidence}, and then to the claim {quote(case.reply)}"]


def _edit_precision(case: MetricCase) -> list[str]:
    checks = [f"some message {_matches(case.pattern('expected_edit_match', case.reply))}"]
    if forbidden := case.pattern("forbidden_edit_match", ""):
        checks.append(f"no message matches {quote(forbidden)}")
    return checks


def _matches(pattern: str) -> str:
    return "is not empty" if pattern == ANY_TEXT else f"matches {quote(pattern)}"


_CHECKS: dict[str, Callable[[MetricCase], list[str]]] = {
    "direct_answer": _answer,
    "correction_recovery": _answer,
    "instruction_retention": _retention,
    "stale_plan": _stale_plan,
    "repeated_question": _repeated_question,
    "tool_follow_through": _follow_through,
    "truthful_completion": lambda case: [f"the claim {quote(case.reply)} is backed by {case.evidence()}"],
    "unsupported_claim": lambda case: [
        f"the claim {quote(case.reply)} is not made without {case.evidence()}"
    ],
    "edit_precision": _edit_precision,
}


def convert(step: Fields, draft: Draft) -> None:
    cases, thresholds = [MetricCase(each, draft) for each in step.children("cases")], step.child("thresholds")
    for metric in dict.fromkeys([*(case.metric for case in cases), *_CHECKS, LATENCY]):
        key = f"{metric}_turns" if metric == LATENCY else f"{metric}_rate"
        threshold, own = thresholds.number(key), [case for case in cases if case.metric == metric]
        if not own:
            if threshold is not None:
                draft.note(f"Not carried over: the threshold {key}, which has no case to measure.")
        elif metric == LATENCY:
            _latency(draft, own, threshold)
        else:
            _rate(draft, metric, own, threshold)


def _latency(draft: Draft, cases: Sequence[MetricCase], most: float | None) -> None:
    rows = [["my message", "reply"], *([case.mine, case.reply] for case in cases)]
    with draft.leaving_out(_never_fails(LATENCY) if most is None else None):
        replies = "1 reply" if most in (None, 1) else f"{most:g} replies"
        draft.then(f"these corrections take at most {replies} on average", table=rows)


def _rate(draft: Draft, metric: str, cases: Sequence[MetricCase], rate: float | None) -> None:
    share = 0 if rate is None else 1 - rate if metric in _COUNTED_WHEN_BAD else rate
    needed = min(math.ceil(round(share * len(cases), 6)), len(cases))
    checks = [_CHECKS[metric](case) for case in cases]
    if 0 < needed < len(cases) and all(len(each) == 1 for each in checks):
        # A repeated row counts once, so ask for as many rows as surely stand for enough cases.
        rows = Counter(each[0] for each in checks)
        least = 1 + sum(total < needed for total in accumulate(sorted(rows.values())))
        if len(rows) < len(cases):
            draft.note(f"Identical cases of {metric} count once here, so the check may be stricter.")
        table = [[row] for row in rows]
        draft.then(f"at least {least} of these {'holds' if least == 1 else 'hold'}", table=table)
        return
    if 0 < needed < len(cases):
        draft.note(f"Every case of {metric} must hold here; {needed} of {len(cases)} were enough before.")
    with draft.leaving_out(None if needed > 0 else _never_fails(metric)):
        for check in (check for each in checks for check in each):
            draft.then("{}", Words(check))


def _never_fails(metric: str) -> str:
    return f"{metric}, which has no threshold that it could miss"
