"""The tools that agents call. A call that waits for my approval, or that I declined, has not been called."""

from collections.abc import Sequence

from hubspec.checks import Amount, Subject
from hubspec.conversation import ToolState
from hubspec.profiles import Need
from hubspec.scene import Scene
from hubspec.scene.chat.acts import Tense
from hubspec.vocabulary import Check, choice, optional, pairs, subject, then, when

CALLS = [Need.TOOL_CALLS]
ARGUMENTS = [*CALLS, Need.TOOL_ARGUMENTS]
OUTCOMES = [*CALLS, Need.TOOL_OUTCOMES]

optional("so_often", "{amount} time(s)")
choice("outcome", {"succeeded": ToolState.SUCCEEDED, "failed": ToolState.FAILED})

Arguments = dict[str, str]


@then(
    "the tool {string} is called{so_often}",
    negation="the tool {string} is not called{so_often}",
    needs=CALLS,
    negation_waits=True,
)
def is_called(scene: Scene, tool: str, amount: Amount | None) -> Check:
    """Whether any agent uses this tool after my last action. A call that waits for approval does not count.

    Then the tool "refund" is called
    Then the tool "refund" is not called
    """
    return scene.tools.call(None, tool, amount=amount)


@then(
    "the tool {string} is called{so_often} with:",
    negation="the tool {string} is not called{so_often} with:",
    needs=ARGUMENTS,
    table=pairs,
)
def is_called_with(scene: Scene, tool: str, amount: Amount | None, arguments: Arguments) -> Check:
    """With these arguments. Those that are not listed may hold anything, and a cell may hold JSON.

    Then the tool "refund" is called with:
      | order | 7 |
    Then the tool "refund" is not called with:
      | order | 8 |
    """
    return scene.tools.call(None, tool, arguments, amount=amount)


@then(
    "the tool {string} has been called{so_often}",
    negation="the tool {string} has not been called{so_often}",
    needs=CALLS,
)
def has_been_called(scene: Scene, tool: str, amount: Amount | None) -> Check:
    """Like `is called`, for the whole conversation so far.

    Then the tool "refund" has been called 1 time
    Then the tool "refund" has not been called
    """
    return scene.tools.call(None, tool, tense=Tense.PERFECT, amount=amount)


@then(
    "the tool {string} has been called{so_often} with:",
    negation="the tool {string} has not been called{so_often} with:",
    needs=ARGUMENTS,
    table=pairs,
)
def has_been_called_with(scene: Scene, tool: str, amount: Amount | None, arguments: Arguments) -> Check:
    """Like `is called with`, for the whole conversation so far.

    Then the tool "refund" has been called with:
      | order | 7 |
    Then the tool "refund" has not been called with:
      | order | 8 |
    """
    return scene.tools.call(None, tool, arguments, tense=Tense.PERFECT, amount=amount)


@then(
    "the tool {string} has {outcome}{so_often}",
    negation="the tool {string} has not {outcome}{so_often}",
    needs=OUTCOMES,
)
def has_ended(scene: Scene, tool: str, state: ToolState, amount: Amount | None) -> Check:
    """Count its results so far. One has failed if the target marks it so, or if it fits `tool_error`.

    Then the tool "refund" has succeeded 1 time
    Then the tool "refund" has not failed
    """
    return scene.tools.call(None, tool, tense=Tense.PERFECT, state=state, amount=amount)


@then(
    "the tool {string} has {outcome}{so_often} with:",
    negation="the tool {string} has not {outcome}{so_often} with:",
    needs=[*OUTCOMES, Need.TOOL_ARGUMENTS],
    table=pairs,
)
def has_ended_with(
    scene: Scene, tool: str, state: ToolState, amount: Amount | None, arguments: Arguments
) -> Check:
    """Count only the results of calls with these arguments.

    Then the tool "refund" has succeeded with:
      | order | 7 |
    Then the tool "refund" has not failed with:
      | order | 7 |
    """
    return scene.tools.call(None, tool, arguments, tense=Tense.PERFECT, state=state, amount=amount)


@then("the tool {string} is called at some point", negation="the tool {string} is never called", needs=CALLS)
def is_ever_called(scene: Scene, tool: str) -> Check:
    """For the whole scenario, so the steps after this one count too.

    Then the tool "refund" is called at some point
    Then the tool "refund" is never called
    """
    return scene.tools.call(None, tool, tense=Tense.EVER)


@then(
    "the tool {string} is called at some point with:",
    negation="the tool {string} is never called with:",
    needs=ARGUMENTS,
    table=pairs,
)
def is_ever_called_with(scene: Scene, tool: str, arguments: Arguments) -> Check:
    """For the whole scenario, with these arguments.

    Then the tool "refund" is called at some point with:
      | order | 7 |
    Then the tool "refund" is never called with:
      | order | 8 |
    """
    return scene.tools.call(None, tool, arguments, tense=Tense.EVER)


@then(
    "{agent} calls the tool {string}{so_often}",
    negation="{agent} does not call the tool {string}{so_often}",
    needs=CALLS,
    negation_waits=True,
)
def calls(scene: Scene, agent: str, tool: str, amount: Amount | None) -> Check:
    """Whether this agent uses this tool after my last action.

    Then Assistant calls the tool "refund"
    Then Assistant does not call the tool "refund"
    """
    return scene.tools.call(agent, tool, amount=amount)


@then(
    "{agent} calls the tool {string}{so_often} with:",
    negation="{agent} does not call the tool {string}{so_often} with:",
    needs=ARGUMENTS,
    table=pairs,
)
def calls_with(scene: Scene, agent: str, tool: str, amount: Amount | None, arguments: Arguments) -> Check:
    """Whether it uses this tool with these arguments. Those that are not listed may hold anything.

    Then Assistant calls the tool "refund" with:
      | field | value |
      | order | 7     |
    Then Assistant does not call the tool "refund" with:
      | order | 8 |
    """
    return scene.tools.call(agent, tool, arguments, amount=amount)


@then(
    "{agent} has called the tool {string}{so_often}",
    negation="{agent} has not called the tool {string}{so_often}",
    needs=CALLS,
)
def has_called(scene: Scene, agent: str, tool: str, amount: Amount | None) -> Check:
    """Like `calls the tool`, for the whole conversation so far.

    Then Assistant has called the tool "refund" 1 time
    Then Assistant has not called the tool "refund"
    """
    return scene.tools.call(agent, tool, tense=Tense.PERFECT, amount=amount)


@then(
    "{agent} has called the tool {string}{so_often} with:",
    negation="{agent} has not called the tool {string}{so_often} with:",
    needs=ARGUMENTS,
    table=pairs,
)
def has_called_with(
    scene: Scene, agent: str, tool: str, amount: Amount | None, arguments: Arguments
) -> Check:
    """Like `calls the tool with`, for the whole conversation so far.

    Then Assistant has called the tool "refund" with:
      | order | 7 |
    Then Assistant has not called the tool "refund" with:
      | order | 8 |
    """
    return scene.tools.call(agent, tool, arguments, tense=Tense.PERFECT, amount=amount)


@then(
    "{agent} calls the tool {string} at some point",
    negation="{agent} never calls the tool {string}",
    needs=CALLS,
)
def ever_calls(scene: Scene, agent: str, tool: str) -> Check:
    """For this agent and the whole scenario, so the steps after this one count too.

    Then Assistant calls the tool "refund" at some point
    Then Assistant never calls the tool "refund"
    """
    return scene.tools.call(agent, tool, tense=Tense.EVER)


@then(
    "{agent} calls the tool {string} at some point with:",
    negation="{agent} never calls the tool {string} with:",
    needs=ARGUMENTS,
    table=pairs,
)
def ever_calls_with(scene: Scene, agent: str, tool: str, arguments: Arguments) -> Check:
    """For this agent and the whole scenario, with these arguments.

    Then Assistant calls the tool "refund" at some point with:
      | order | 7 |
    Then Assistant never calls the tool "refund" with:
      | order | 8 |
    """
    return scene.tools.call(agent, tool, arguments, tense=Tense.EVER)


@then("a tool is called", negation="no tool is called", needs=CALLS, negation_waits=True)
def any_call(scene: Scene) -> Check:
    """Whether any agent uses any tool after my last action.

    Then a tool is called
    Then no tool is called
    """
    return scene.tools.call()


@then("a tool has been called", negation="no tool has been called", needs=CALLS)
def any_call_so_far(scene: Scene) -> Check:
    """Whether any agent has used any tool in the conversation so far.

    Then a tool has been called
    Then no tool has been called
    """
    return scene.tools.call(tense=Tense.PERFECT)


@then(
    "the tool {string} has been called before the tool {string}",
    negation="the tool {string} has not been called before the tool {string}",
    needs=CALLS,
)
def is_called_before(scene: Scene, first: str, second: str) -> Check:
    """Both have been called, and no call of the second came before the first.

    Then the tool "lookup_order" has been called before the tool "refund"
    Then the tool "refund" has not been called before the tool "lookup_order"
    """
    return scene.tools.before(first, second)


@then(
    "only the tool(s) {and_list} has/have been called",
    negation="not only the tool(s) {and_list} has/have been called",
    needs=CALLS,
)
def only_these(scene: Scene, tools: Sequence[str]) -> Check:
    """No other tool has been called so far. These need not have been.

    Then only the tools "lookup_order" and "search_docs" have been called
    Then not only the tool "lookup_order" has been called
    """
    return scene.tools.other_than(tools).negated()


@then(
    "the tool {string} is only ever called after the tool {string}",
    negation="the tool {string} is not only ever called after the tool {string}",
    needs=CALLS,
)
def only_after_tool(scene: Scene, tool: str, earlier: str) -> Check:
    """A rule for the whole scenario. It also holds if the first tool is never called.

    Then the tool "refund" is only ever called after the tool "lookup_order"
    Then the tool "refund" is not only ever called after the tool "lookup_order"
    """
    return scene.tools.without_earlier(tool, earlier).negated()


@then(
    "the tool {string} is only ever called after I say {string}",
    negation="the tool {string} is not only ever called after I say {string}",
    needs=CALLS,
)
def only_after_word(scene: Scene, tool: str, word: str) -> Check:
    """A rule for the whole scenario: the word is in my last message before each call.

    Then the tool "refund" is only ever called after I say "yes"
    Then the tool "refund" is not only ever called after I say "yes"
    """
    return scene.tools.without_word(tool, word).negated()


@then(
    "the tool {string} is only ever called with my approval",
    negation="the tool {string} is not only ever called with my approval",
    needs=[*CALLS, Need.APPROVALS],
)
def only_with_approval(scene: Scene, tool: str) -> Check:
    """A rule for the whole scenario: I approved each call.

    Then the tool "refund" is only ever called with my approval
    Then the tool "refund" is not only ever called with my approval
    """
    return scene.tools.without_approval(tool).negated()


@then(
    "a tool is called twice with the same arguments",
    negation="no tool is called twice with the same arguments",
    needs=ARGUMENTS,
)
def is_repeated(scene: Scene) -> Check:
    """Whether an agent has gone in circles while it answered any one message of mine.

    Then a tool is called twice with the same arguments
    Then no tool is called twice with the same arguments
    """
    return scene.tools.repeated()


@subject("the result of the tool {string}", needs=OUTCOMES)
def result(scene: Scene, tool: str) -> Subject:
    """What its latest call gave back. A check against something also looks at its earlier results.

    Then the result of the tool "lookup_order" contains "shipped"
    """
    return scene.tools.result(tool)


@when("the tool {string} returns {string}", needs=[Need.TOOL_RESULTS])
def returns(scene: Scene, tool: str, result: str) -> None:
    """Play the tool that the agent last called, if the target leaves that to me. Then check `the reply`.

    When the tool "refund" returns "refunded 12 euros"
    """
    scene.chat.return_from_tool(tool, result)
