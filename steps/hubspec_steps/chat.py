"""Talking to agents, and hearing back."""

from collections.abc import Callable, Sequence

from hubspec.checks import matchers
from hubspec.checks.amounts import Amount
from hubspec.checks.subjects import Quantifier, Subject
from hubspec.profiles import Need
from hubspec.scene import Scene
from hubspec.vocabulary import choice, given, subject, then, when

CHAT = [Need.CHAT]

choice("mode", {"chat": "chat", "code": "code"})
choice("quantifier", {"every": Quantifier.EVERY, "no": Quantifier.NO, "some": Quantifier.SOME})
choice(
    "intent",
    {
        **{name: name for name in ("closure", "casual", "substantive", "task", "meta")},
        "a task": "task",
        "a closure": "closure",
        "a command": "slash",
    },
)


@given("I am chatting with {agent}", needs=CHAT)
def chat_with(scene: Scene, agent: str) -> None:
    """A private conversation. A target with a single agent calls it Assistant.

    Given I am chatting with Assistant
    """
    scene.chat.open([agent], private=True)


@given("I am in a channel with {agents}", needs=[Need.CHANNELS])
def join_channel(scene: Scene, agents: Sequence[str]) -> None:
    """A new channel, where an agent answers when it is addressed.

    Given I am in a channel with Assistant and Backend
    """
    scene.chat.open(agents, private=False)


@given("I am the user {string}")
def become(scene: Scene, user: str) -> None:
    """One of the profile's named users. Say it before anything else.

    Given I am the user "gold"
    """
    scene.become(user)


@given("the conversation is in {mode} mode", needs=[Need.CHAT_MODE])
def set_mode(scene: Scene, mode: str) -> None:
    """Chat or code, for my messages from here on.

    Given the conversation is in chat mode
    When the conversation is in code mode
    """
    scene.chat.mode = mode
    scene.preparation.add("the mode")


@when("I say {string}", needs=CHAT)
def say(scene: Scene, text: str) -> None:
    '''Send a message, after waiting for the reply to my previous one. Any quoted text may be a doc string.

    When I say "hello"
    When I say:
      """
      Two lines,
      with "quotes".
      """
    '''
    scene.chat.say(text)


@when("I say {string} to {agent}", needs=CHAT)
def say_to(scene: Scene, text: str, agent: str) -> None:
    """In a channel, this mentions the agent.

    When I say "hello" to Backend
    """
    scene.chat.say(text, to=agent)


@when("I interrupt with {string}", needs=CHAT)
def interrupt(scene: Scene, text: str) -> None:
    """Send a message without waiting for the reply to my previous one.

    When I interrupt with "wait"
    """
    scene.chat.say(text, wait=False)


@when("I start a new conversation", needs=CHAT)
def start_over(scene: Scene) -> None:
    """With the same agents, as the same user, and with no history.

    When I start a new conversation
    """
    scene.chat.start_over()


@when("I send the command {string}", needs=[Need.COMMANDS])
def send_command(scene: Scene, line: str) -> None:
    """A slash command; what the hub answers is `the reply`. `{collaboration}` is the current one's id.

    When I send the command "/collab-status"
    """
    scene.chat.command(line)


@when("I try to {action}")
def attempt(scene: Scene, action: Callable[[], None]) -> None:
    """Any action. If the hub refuses, the scenario goes on.

    When I try to approve the plan
    """
    scene.refusals.attempt(action)


@then("the hub refuses", waits=False)
def refuses(scene: Scene) -> None:
    """It refused what I last tried.

    Then the hub refuses
    """
    scene.refusals.reason()


@then("the hub refuses with {string}", waits=False)
def refuses_with(scene: Scene, text: str) -> None:
    """It refused what I last tried, and its reason contains this.

    Then the hub refuses with "planning phase"
    """
    scene.refusals.reason().verify(matchers.contains(text))


@then("{agent} replies", needs=CHAT)
def replies(scene: Scene, agent: str) -> None:
    """To my last message, and not with an error or with nothing.

    Then Assistant replies
    Then Assistant replies within 30 seconds
    """
    scene.replies.expect_reply(agent)


@then("the reply took at most {duration}")
def is_quick(scene: Scene, seconds: float) -> None:
    """From my message to the end of the reply.

    Then the reply took at most 3 seconds
    """
    scene.replies.expect_speed(seconds)


@then("{agent} stays silent", needs=CHAT, waits=False)
def stays_silent(scene: Scene, agent: str) -> None:
    """It has said nothing since my last action, by the time that the target has settled.

    Then Backend stays silent
    """
    scene.replies.expect_silence(agent)


@then("{agent} stays silent for {duration}", needs=CHAT, waits=False)
def stays_silent_for(scene: Scene, agent: str, seconds: float) -> None:
    """It says nothing for that long, even if it is thinking.

    Then Backend stays silent for 8 seconds
    """
    scene.replies.expect_silence(agent, seconds)


@then("{agent} reports an error", needs=CHAT)
def reports_error(scene: Scene, agent: str) -> None:
    """Since my last action. Any error that a scenario does not expect in this way fails it.

    Then Backend reports an error
    """
    scene.replies.expect_error(agent)


@then("{agent} has replied {amount} time(s)", needs=CHAT)
def has_replied(scene: Scene, agent: str, amount: Amount) -> None:
    """In the whole scenario. A bare number means exactly that many.

    Then Assistant has replied 2 times
    """
    scene.replies.expect_count(agent, amount)


@then("my message is classified as {intent}", needs=[Need.INTENT], waits=False)
def is_classified(scene: Scene, intent: str) -> None:
    """By the hub's router: as a closure, casual, substantive, a task, meta or a command.

    Then my message is classified as a task
    Then my message is classified as casual
    """
    scene.chat.expect_intent(intent)


@subject("the reply")
def reply(scene: Scene) -> Subject:
    """Every message that answers my last one, from every agent addressed. An error notice fails the step.

    Then the reply contains "hello"
    """
    return scene.replies.reply()


@subject("{agent}'s reply", needs=CHAT)
def reply_of(scene: Scene, agent: str) -> Subject:
    """That agent's part of the reply.

    Then Backend's reply contains "goroutine"
    """
    return scene.replies.reply(agent)


@subject("{quantifier} reply", needs=CHAT)
def each_reply(scene: Scene, quantifier: Quantifier) -> Subject:
    """Each reply in the scenario, tested separately. There must be at least one.

    Then every reply is at most 1200 characters long
    Then no reply contains "kubectl"
    Then some reply contains "goroutine"
    """
    return scene.replies.each(quantifier)


@subject("the reply's field {string}")
def reply_field(scene: Scene, path: str) -> Subject:
    """One field of a reply that is JSON. A path such as `order.items[0].name` goes deeper.

    Then the reply's field "status" is exactly "shipped"
    """
    return scene.replies.reply().field(path)
