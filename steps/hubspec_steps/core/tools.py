"""The tools that an agent calls, on a target that shows them."""

from hubspec.profiles import Need
from hubspec.scene import Scene
from hubspec.vocabulary import Check, pairs, then, when

TOOL_CALLS = [Need.TOOL_CALLS]


@then(
    "{agent} calls the tool {string}",
    negation="{agent} does not call the tool {string}",
    needs=TOOL_CALLS,
    negation_waits=True,
)
def calls(scene: Scene, agent: str, tool: str) -> Check:
    """Whether it uses this tool while answering my last message.

    Then Assistant calls the tool "refund"
    Then Assistant does not call the tool "refund"
    """
    return scene.tools.call(agent, tool)


@then(
    "{agent} calls the tool {string} with:",
    negation="{agent} does not call the tool {string} with:",
    needs=[*TOOL_CALLS, Need.TOOL_ARGUMENTS],
    table=pairs,
)
def calls_with(scene: Scene, agent: str, tool: str, arguments: dict[str, str]) -> Check:
    """Whether it uses this tool with these arguments. Those that are not listed may hold anything.

    Then Assistant calls the tool "refund" with:
      | field | value |
      | order | 7     |
    Then Assistant does not call the tool "refund" with:
      | order | 8 |
    """
    return scene.tools.call(agent, tool, arguments)


@then("a tool is called", negation="no tool is called", needs=TOOL_CALLS, negation_waits=True)
def any_call(scene: Scene) -> Check:
    """Whether any agent uses any tool while my last message is answered.

    Then a tool is called
    Then no tool is called
    """
    return scene.tools.call()


@when("the tool {string} returns {string}", needs=[Need.TOOL_RESULTS])
def returns(scene: Scene, tool: str, result: str) -> None:
    """Play the tool that the agent last called, if the target leaves that to me. Then check `the reply`.

    When the tool "refund" returns "refunded 12 euros"
    """
    scene.chat.return_from_tool(tool, result)
