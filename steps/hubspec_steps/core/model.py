"""Script the model, and see what the target asked it. These need the stand-in."""

from hubspec.checks.queries import Quantifier
from hubspec.checks.subjects import Subject
from hubspec.profiles import Need
from hubspec.scene import Scene
from hubspec.vocabulary import Check, choice, given, optional, pairs, parameter, subject, then

SCRIPT = [Need.SCRIPTED_MODEL]
PROMPTS = [Need.STAND_IN]

parameter("stage", r"(?:an? |the )?[\w-]+", lambda words, _: words.lower().split()[-1])
optional("during_stage", "during {stage}")
choice("trouble", {"fails": 500, "is rate limited": 429})


@given("the model answers {string}{for_agent}{during_stage}", needs=SCRIPT)
def answers(scene: Scene, text: str, agent: str | None, stage: str | None) -> None:
    """Choose what the model says next. Several such steps are used in turn, and the last repeats. In the
    text, `{others}` mentions the other participants.

    Given the model answers "Hi there"
    Given the model answers "I disagree, {others}." for Backend during planning
    """
    scene.model.answer(text, agent, stage)


@given("the model takes {duration} to answer {string}{for_agent}{during_stage}", needs=SCRIPT)
def answers_slowly(scene: Scene, seconds: float, text: str, agent: str | None, stage: str | None) -> None:
    """Like `the model answers`, after a delay.

    Given the model takes 2 seconds to answer "Done." for Backend
    """
    scene.model.answer(text, agent, stage, delay=seconds)


@given("the model answers with nothing{for_agent}{during_stage}", needs=SCRIPT)
def answers_nothing(scene: Scene, agent: str | None, stage: str | None) -> None:
    """The model gives an empty answer, to see how the target copes.

    Given the model answers with nothing for Backend
    """
    scene.model.answer("", agent, stage)


@given("the model calls the tool {string}{for_agent} with:", needs=SCRIPT, table=pairs)
def calls_tool_with(scene: Scene, tool: str, agent: str | None, arguments: dict[str, str]) -> None:
    """The model's next answer asks for this tool, with these arguments.

    Given the model calls the tool "read_file" with:
      | field | value     |
      | path  | README.md |
    """
    scene.model.call_tool(tool, arguments, agent)


@given("the model calls the tool {string}{for_agent}", needs=SCRIPT)
def calls_tool(scene: Scene, tool: str, agent: str | None) -> None:
    """Likewise, with no arguments.

    Given the model calls the tool "list_orders" for Billing
    """
    scene.model.call_tool(tool, {}, agent)


@given("the model hands over to {agent}{for_agent}", needs=[*SCRIPT, Need.HANDOVERS])
def hands_over(scene: Scene, to: str, agent: str | None) -> None:
    """The model's next answer calls whichever transfer function leads to that agent.

    Given the model hands over to Billing for Triage
    """
    scene.model.hand_over(to, agent)


@given("the model {trouble} once{for_agent}{during_stage}", needs=SCRIPT)
def fails_once(scene: Scene, status: int, agent: str | None, stage: str | None) -> None:
    """The next call gets HTTP 500, or 429 for a rate limit, to see whether the target tries again.

    Given the model fails once
    Given the model is rate limited once for Billing
    """
    scene.model.fail_once(status, agent, stage)


@given("the model fails{for_agent}{during_stage}", needs=SCRIPT)
def fails(scene: Scene, agent: str | None, stage: str | None) -> None:
    """The model answers with a server error (HTTP 500).

    Given the model fails for Backend
    """
    scene.model.fail(agent, stage)


@given("the model never answers{for_agent}{during_stage}", needs=SCRIPT)
def hangs(scene: Scene, agent: str | None, stage: str | None) -> None:
    """The model takes the request and says nothing until the scenario ends.

    Given the model never answers for Backend
    """
    scene.model.hang(agent, stage)


@then("the model is called", negation="the model is not called", needs=PROMPTS, waits=False)
def is_called(scene: Scene) -> Check:
    """Whether the target asked its model about my last message. Background summaries do not count.

    Then the model is called
    Then the model is not called
    """
    return scene.model.called()


@then("the model is offered the tool {string}", needs=[*PROMPTS, Need.TOOL_CALLS])
def is_offered(scene: Scene, tool: str) -> Check:
    """Whether the target let the model use this tool when it asked for the reply.

    Then the model is offered the tool "read_file"
    """
    return scene.model.offer(tool)


@then("the model is not offered the tool {string}", needs=PROMPTS, negates=is_offered)
def is_not_offered(scene: Scene, tool: str) -> Check:
    """For `is not offered`, the model must still have been called.

    Then the model is not offered the tool "read_file"
    """
    return scene.model.offer(tool).negated()


@subject("the prompt", needs=PROMPTS)
def prompt(scene: Scene) -> Subject:
    """What the target sent its model to get the reply, or last in a collaboration. Never for a summary.
    A check against something looks at every request that led to the reply.

    Then the prompt contains "What is a goroutine?"
    """
    return scene.model.prompt()


@subject("{agent}'s prompt", needs=PROMPTS)
def prompt_of(scene: Scene, agent: str) -> Subject:
    """What the target sent its model to get that agent's reply.

    Then Backend's prompt does not contain "payroll"
    """
    return scene.model.prompt(agent)


@subject("{quantifier} prompt", needs=PROMPTS)
def prompts(scene: Scene, quantifier: Quantifier) -> Subject:
    """Each request to the model in the scenario, checked separately. There must be at least one.

    Then no prompt contains "payroll"
    """
    return scene.model.prompts(quantifier)
