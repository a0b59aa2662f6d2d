"""What a conversation costs: tokens, model calls, and the wait for the first word."""

from collections.abc import Sequence

from hamcrest import less_than_or_equal_to

from hubspec.checks import Amount, Check, Evidence, Query, Worded
from hubspec.conversation import Message, ModelCall, Sight, Tokens, ToolCall
from hubspec.errors import Broken
from hubspec.scene.core import Part
from hubspec.text.wording import count, duration

_NOTHING_YET = "No agent has said or done anything, so there is nothing to count"


class Budgets(Part):
    def tokens(self, amount: Amount) -> Check:
        def read() -> list[Evidence[int]]:
            if not self._turns_answered():
                return []
            counts = self._counted_by_the_model() or self._reported_by_the_target()
            return [Evidence("The conversation", sum(each.prompt + each.answer for each in counts))]

        def fact(used: int) -> str:
            return f"has used {count(used, 'token')}" + ("" if used in amount else f", not {amount}")

        return Check(
            Query(read, self._scopes.model_calls, missing=_NOTHING_YET), Worded(amount.matcher, fact)
        )

    def model_calls(self, amount: Amount) -> Check:
        """Without housekeeping, which may come at any time."""

        def read() -> list[Evidence[list[ModelCall]]]:
            calls = [each for each in self._timeline.select(ModelCall) if not each.background]
            return [Evidence("The model", calls)] if calls or self._turns_answered() else []

        def askers(calls: Sequence[ModelCall]) -> list[str]:
            agents = [each.agent for each in calls if each.agent]
            return [f"{agent}: {count(agents.count(agent), 'call')}" for agent in dict.fromkeys(agents)]

        self._target.rests_on_the_witness = True
        sees = {Sight.MESSAGES, Sight.MODEL_CALLS}
        query = Query(read, self._scopes.model_calls, sees=sees, missing=_NOTHING_YET)
        return Check(query, amount.of("has been called", "time", details=askers))

    def first_word(self, seconds: float) -> Check:
        def read() -> list[Evidence[float]]:
            times = [each.began_at or each.at for each in self._turns.reply() if each.is_reply]
            return [Evidence("The first word", min(times) - self._turns.last.question.at)] if times else []

        def fact(took: float) -> str:
            verdict = "more than" if took > seconds else "no more than"
            return f"took {duration(took)}, which is {verdict} {duration(seconds)}"

        sees, missing = {Sight.MESSAGES, Sight.STREAM}, "The reply is empty, so it has no first word"
        query = Query(read, self._scopes.reply(), sees=sees, missing=missing)
        return Check(query, Worded(less_than_or_equal_to(seconds), fact))

    def _turns_answered(self) -> set[int]:
        answers = (
            each for each in self._turns.without_errors(self._timeline.select(Message)) if each.is_answer
        )
        return {each.turn for each in answers} | {each.turn for each in self._timeline.select(ToolCall)}

    def _counted_by_the_model(self) -> list[Tokens]:
        """Where it has no real count, the stand-in tells the target a count of words. So neither will do."""
        calls = [each for each in self._timeline.select(ModelCall) if not each.error]
        if any(not (_is_counted(each.tokens) or each.background) for each in calls):
            raise Broken(
                "No real model counted the tokens of this conversation: only its words are known.",
                cure="Use a real model that reports its usage, or a recording of one.",
            )
        return [each.tokens for each in calls if each.tokens]

    def _reported_by_the_target(self) -> list[Tokens]:
        turns = self._timeline.turns
        silent = [
            each for each in turns if each.number in self._turns_answered() and not _is_counted(each.tokens)
        ]
        if silent or not self._target.shows(Sight.TOKENS):
            where = f" for turn {silent[0].number}" if silent else ""
            raise Broken(
                f"The target reported no token counts{where}, and the stand-in saw none.",
                cure="Have it report its usage. On a stream, an OpenAI-compatible endpoint does so with "
                "body = { stream_options = { include_usage = true } } in the profile.",
            )
        return [each.tokens for each in turns if each.tokens]


def _is_counted(tokens: Tokens | None) -> bool:
    """Servers that do not count often say 0."""
    return tokens is not None and tokens.prompt + tokens.answer > 0
