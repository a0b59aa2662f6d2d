"""The tools that an agent calls, on a target that shows them."""

from hubspec.profiles import Need
from hubspec.scene import Scene
from hubspec.scene.tools import Tools
from hubspec.vocabulary import pairs, then, when

TOOL_CALLS = [Need.TOOL_CALLS]


@then("{agent} calls the tool {string}", needs=TOOL_CALLS)
def calls(scene: Scene, agent: str, tool: str) -> None:
    """While answering my last message.

    Then Assistant calls the tool "refund"
    """
    scene.part(Tools).expect_call(agent, tool, {})


@then("{agent} calls the tool {string} with:", needs=TOOL_CALLS, table=pairs)
def calls_with(scene: Scene, agent: str, tool: str, arguments: dict[str, str]) -> None:
    """With these arguments. Other arguments are free.

    Then Assistant calls the tool "refund" with:
      | field | value |
      | order | 7     |
    """
    scene.part(Tools).expect_call(agent, tool, arguments)


@then("{agent} does not call the tool {string}", needs=TOOL_CALLS)
def does_not_call(scene: Scene, agent: str, tool: str) -> None:
    """It answers my last message without that tool.

    Then Assistant does not call the tool "refund"
    """
    scene.part(Tools).expect_no_call(agent, tool)


@then("no tool is called", needs=TOOL_CALLS)
def no_call(scene: Scene) -> None:
    """My last message is answered without any tool.

    Then no tool is called
    """
    scene.part(Tools).expect_no_call()


@when("the tool {string} returns {string}", needs=[Need.TOOL_RESULTS])
def returns(scene: Scene, tool: str, result: str) -> None:
    """Answer the agent's last call, where the caller runs the tools. What follows is `the reply`.

    When the tool "refund" returns "refunded 12 euros"
    """
    scene.chat.return_from_tool(tool, result)
