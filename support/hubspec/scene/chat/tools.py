"""The tools that agents call while they answer."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from hamcrest import all_of, anything, has_item, has_property
from hamcrest.core.matcher import Matcher

from hubspec.checks import Amount, Check, Passage, Subject, Worded, fields, table_typos
from hubspec.checks.matchers import EmptyCollection, Where
from hubspec.conversation import ME, Approval, Kind, Message, Sight, ToolCall, ToolState
from hubspec.errors import Broken
from hubspec.profiles import Need
from hubspec.scene.chat.acts import Acts, Tense, is_only_asked
from hubspec.scene.chat.tool_names import ToolNames
from hubspec.scene.core import Core
from hubspec.text.reading import find
from hubspec.text.wording import count, quoted, shorten

Calls = Sequence[ToolCall]
Breaches = Callable[[Calls], Calls]
"""The calls that break a rule."""
Reading = tuple[Callable[[ToolCall], Calls], Broken]

_VERBS = {None: "been called", ToolState.SUCCEEDED: "succeeded", ToolState.FAILED: "failed"}


class Tools(Acts):
    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self.names = ToolNames(core.target)

    def call(
        self,
        name: str | None = None,
        tool: str | None = None,
        arguments: Mapping[str, str] | None = None,
        *,
        tense: Tense = Tense.PRESENT,
        state: ToolState | None = None,
        amount: Amount | None = None,
    ) -> Check:
        """Whatever is left out may be anything."""
        wanted: Matcher[Any] = all_of(
            has_property("name", tool or anything()),
            has_property("arguments", fields.has_fields(arguments or {})),
            has_property("state", state or anything()),
        )

        def fact(calls: Calls) -> str:
            made = list(filter(wanted.matches, calls))
            if not (amount or state):
                return _who_called(name, tool, made, calls)
            who, verb = f"{name}'s calls of the tool" if name else "The tool", _VERBS[state]
            found = f'{who} "{tool}" {"have" if name else "has"} {verb} {count(len(made), "time")}'
            found += " with those arguments" if arguments else ""
            return found if not amount or len(made) in amount else f"{found}, not {amount}"

        def details(calls: Calls) -> list[str]:
            if made := list(filter(wanted.matches, calls)):
                return list(map(_line, made))
            near = [call for call in self._events(ToolCall, tense) if call.name == tool]
            return [
                "; ".join(fields.differences(call.arguments, arguments or {})) or _line(call) for call in near
            ]

        enough = Where(lambda calls: sum(map(wanted.matches, calls)), amount.matcher) if amount else None
        matcher = Worded(
            enough or has_item(wanted),
            fact,
            quote=lambda calls: next((each.id for each in calls if wanted.matches(each)), None),
            lasting=not amount or amount.is_open,
            details=details,
        )
        sees = {Sight.TOOL_ARGUMENTS} if arguments else set()
        sees |= {Sight.TOOL_RESULTS} if state else set()
        perhaps = [_with_a_run_for_each_result(tool), *([_with_typos(tool, arguments)] if arguments else [])]
        if state and Need.TOOL_RESULTS in self._target.abilities.lacks:  # else the results are mine to give
            perhaps.append(_with_hidden_outcome(tool, state))
        agent = name and self._cast.member(name)
        return self._on_calls(tense, [tool] if tool else [], matcher, sees, agent, perhaps)

    def before(self, first: str, second: str) -> Check:
        """Both have been called, and `second` not until after `first`."""

        def holds(calls: Calls) -> bool:
            return any(each.name == second for each in calls) and not self._too_early(second, first, calls)

        def order(calls: Calls) -> list[str]:
            return [f"Called, in order: {quoted(each.name for each in calls) or 'no tool'}"]

        yes, no = (f'The tool "{first}" has {verb} called before "{second}"' for verb in ("been", "not been"))
        return self._on_calls(Tense.PERFECT, [first, second], Worded(holds, yes, no, details=order))

    def other_than(self, tools: Sequence[str]) -> Check:
        def others(calls: Calls) -> Calls:
            return [each for each in calls if each.name not in tools]

        return self._breach(Tense.PERFECT, tools, others, f"other than {quoted(tools)}")

    def without_earlier(self, tool: str, earlier: str) -> Check:
        how = f'before any call of "{earlier}"'
        return self._breach(Tense.EVER, [tool, earlier], partial(self._too_early, tool, earlier), how)

    def without_word(self, tool: str, word: str) -> Check:
        """In my last message before the call."""

        def was_said(call: ToolCall) -> bool:
            messages = (each for each in self._timeline.select(Message) if each.turn <= call.turn)
            mine = [each.text for each in messages if each.speaker == ME and each.kind is Kind.CHAT]
            return bool(mine) and find(word, mine[-1], whole_word=True) is not None

        def breaches(calls: Calls) -> Calls:
            return [each for each in calls if each.name == tool and not was_said(each)]

        return self._breach(Tense.EVER, [tool], breaches, f'although my last message did not say "{word}"')

    def without_approval(self, tool: str) -> Check:
        def breaches(calls: Calls) -> Calls:
            unused = [each for each in self._timeline.select(Approval) if each.approved]
            found = []
            for call in (each for each in calls if each.name == tool):
                if approval := next((each for each in unused if _covers(each, call)), None):
                    unused = [each for each in unused if each is not approval]
                else:
                    found.append(call)
            return found

        return self._breach(Tense.EVER, [tool], breaches, "without my approval", {Sight.APPROVALS})

    def repeated(self) -> Check:
        """Within any one turn."""

        def breaches(calls: Calls) -> Calls:
            asked = [(self._asked_in(each), each.name, each.arguments) for each in calls]
            return [call for place, call in enumerate(calls) if asked[place] in asked[:place]]

        return self._breach(
            Tense.PERFECT, [], breaches, "twice with the same arguments", {Sight.TOOL_ARGUMENTS}
        )

    def result(self, tool: str) -> Subject:
        """That of its latest call. A check against something also looks at the earlier ones."""
        query = self.call(None, tool, tense=Tense.PERFECT, state=ToolState.SUCCEEDED).query

        def read() -> list[Passage]:
            calls = [call for each in query.read() for call in each.value if call.name == tool]
            if not calls or calls[-1].result is None:
                return []
            given = [each for call in calls for each in (*call.earlier_results, call.result)]
            results = [_readable(each) for each in given if each is not None]
            last = Passage(f'The result of "{tool}"', results.pop())
            return [
                *(Passage(f'An earlier result of "{tool}"', each, only_against=True) for each in results),
                last,
            ]

        missing = f'The tool "{tool}" has given no result'
        return Subject(read, query.scope, sees=query.sees, missing=missing)

    def _too_early(self, tool: str, earlier: str, calls: Calls) -> Calls:
        """Those that follow no call of `earlier` in their conversation."""
        conversations = {each.number: each.conversation for each in self._timeline.turns}

        def precedes(first: ToolCall, call: ToolCall) -> bool:
            # Calls that the model asks for in one breath cannot depend on each other.
            is_parallel = (first.turn, first.at) == (
                call.turn,
                call.at,
            ) and self._target.session.answers_as_one
            is_here = conversations.get(first.turn) == conversations.get(call.turn)
            return first.name == earlier and is_here and not is_parallel

        ours = ((place, call) for place, call in enumerate(calls) if call.name == tool)
        return [call for place, call in ours if not any(precedes(each, call) for each in calls[:place])]

    def _asked_in(self, call: ToolCall) -> int:
        """The turn of my last message before it. Neither an approval nor a tool's result is one."""
        messages = (each for each in self._timeline.select(Message) if each.turn <= call.turn)
        return max(
            (each.turn for each in messages if each.speaker == ME and each.kind is Kind.CHAT), default=0
        )

    def _breach(
        self, tense: Tense, tools: Sequence[str], breaches: Breaches, how: str, sees: set[Sight] | None = None
    ) -> Check:
        """That some call breaks a rule. The rule itself is the negation."""
        matcher = Worded(
            breaches,
            lambda calls: f'The tool "{breaches(calls)[0].name}" was called {how}',
            f"No tool was called {how}",
            lasting=True,
            quote=lambda calls: next((each.id for each in breaches(calls)), None),
            details=lambda calls: list(map(_line, breaches(calls))),
        )

        def came_up() -> bool:
            calls = self._events(ToolCall, tense)
            return any(each.was_made and (tense is not Tense.EVER or each.name == tools[0]) for each in calls)

        return replace(self._on_calls(tense, tools, matcher, sees), is_tested=came_up)

    def _on_calls(
        self,
        tense: Tense,
        tools: Sequence[str],
        matcher: Worded,
        sees: set[Sight] | None = None,
        agent: str | None = None,
        perhaps: Sequence[Reading] = (),
    ) -> Check:
        def made() -> Calls:
            self.names.vet(tools)
            calls = [each for each in self._events(ToolCall, tense) if each.was_made]
            if listed := self._target.profile.target.tools:
                # Targets take a structured answer as a call of a function that is none of their tools.
                return [each for each in calls if each.name in (*listed, *tools) or not is_only_asked(each)]
            return calls

        return self._check(tense, made, matcher, {Sight.TOOL_CALLS, *(sees or ())}, agent, perhaps)


def _who_called(name: str | None, tool: str | None, made: Calls, calls: Calls) -> str:
    if made:
        return f'{name or made[0].agent or "An agent"} called the tool "{made[0].name}"'
    if any(call.name == tool for call in calls):
        return f'{name or "An agent"} called the tool "{tool}", but with other arguments'
    if not tool:
        return "No tool was called"
    instead = quoted(dict.fromkeys(call.name for call in calls)) or "no tool"
    if name:
        return f'{name} did not call the tool "{tool}": it called {instead}'
    return f'The tool "{tool}" was not called: the target called {instead}'


def _with_hidden_outcome(tool: str | None, state: ToolState) -> Reading:
    def reading(call: ToolCall) -> Calls:
        return [replace(call, state=state) if call.state is ToolState.ASKED else call]

    return reading, Broken(f'The tool "{tool}" was called, but no result shows how that ended.')


def _with_a_run_for_each_result(tool: str | None) -> Reading:
    def reading(call: ToolCall) -> Calls:
        return [*(replace(call, state=ToolState.SUCCEEDED) for _ in call.earlier_results), call]

    return reading, Broken(f'One call of "{tool}" has several results, so nothing shows how often it ran.')


def _with_typos(tool: str | None, arguments: Mapping[str, str]) -> Reading:
    def reading(call: ToolCall) -> Calls:
        return [replace(call, arguments=table_typos.as_in_table(call.arguments, arguments))]

    return reading, Broken(
        f'The tool "{tool}" was called with such a value, but under another name or in another notation '
        "than the table has.",
        cure="Write each field and value as the call in the transcript does, "
        "with dots for a field inside another.",
    )


def _readable(result: str) -> str:
    return EmptyCollection(result) if result.strip() in ("null", "[]", "{}") else fields.readable(result)


def _covers(approval: Approval, call: ToolCall) -> bool:
    """A target may also ask first, and make the call only in the turn that my answer begins."""
    if approval.call:
        return approval.call == call.id
    return approval.is_about(call.name) and call.turn == approval.turn + 1


def _line(call: ToolCall) -> str:
    outcome = "" if call.state is ToolState.ASKED else f" ({call.state})"
    result = "" if call.result is None else f": {call.result}"
    return shorten(f"{fields.as_text(call.arguments)}{outcome}{result}")
