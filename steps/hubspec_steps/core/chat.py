"""Talking to agents, and hearing back."""

from collections.abc import Callable, Sequence

from hubspec.checks.amounts import Amount
from hubspec.checks.queries import Quantifier
from hubspec.checks.subjects import Subject
from hubspec.profiles import Need
from hubspec.scene import Scene
from hubspec.vocabulary import Check, given, subject, then, when

CHAT = [Need.CHAT]


@given("I am chatting with {agent}", needs=CHAT)
def chat_with(scene: Scene, agent: str) -> None:
    """A private conversation. A target with a single agent calls it Assistant.

    Given I am chatting with Assistant
    """
    scene.chat.open([agent], private=True)


@given("I am the user {string}")
def become(scene: Scene, user: str) -> None:
    """One of the profile's named users. Say it before anything else.

    Given I am the user "gold"
    """
    scene.target.become(user)


@given("{agents} is/are online", needs=CHAT)
def are_online(scene: Scene, agents: Sequence[str]) -> None:
    """The scenario is broken without them, although it does not address them.

    Given Architect and Backend are online
    """
    for agent in agents:
        scene.cast.agent(agent)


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


@when("I say {string} {how_many} time(s)", needs=[Need.CHAT])
def repeat(scene: Scene, text: str, times: int) -> None:
    """Each after the reply to the one before, to make a conversation long.

    When I say "And then?" 8 times
    """
    for _ in range(times):
        scene.chat.say(text)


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


@when("I try to {action}")
def attempt(scene: Scene, action: Callable[[], None]) -> None:
    """Any action. If the hub refuses, the scenario goes on.

    When I try to approve the plan
    """
    scene.turns.refusals.attempt(action)


@then(
    ("the target refuses", "the hub refuses"),
    negation=("the target does not refuse", "the hub does not refuse"),
    waits=False,
)
def refuses(scene: Scene) -> Check:
    """It refused what I last tried.

    Then the target refuses
    Then the target does not refuse
    """
    return scene.turns.refusals.refusal()


@then(
    ("the target refuses with {string}", "the hub refuses with {string}"),
    negation=("the target does not refuse with {string}", "the hub does not refuse with {string}"),
    waits=False,
)
def refuses_with(scene: Scene, text: str) -> Check:
    """It refused what I last tried, and its reason contains this.

    Then the target refuses with "planning phase"
    Then the target does not refuse with "budget"
    """
    return scene.turns.refusals.refusal(text)


@then("{agent} replies", needs=CHAT)
def replies(scene: Scene, agent: str) -> Check:
    """To my last message, and not with an error or with nothing.

    Then Assistant replies
    Then Assistant replies within 30 seconds
    """
    return scene.replies.replies(agent)


@then(("{agent} does not reply", "{agent} stays silent"), needs=CHAT, waits=False, negates=replies)
def does_not_reply(scene: Scene, agent: str) -> Check:
    """It has said nothing since my last action, by the time that the target has settled.

    Then Backend does not reply
    """
    return scene.replies.silence(agent)


@then(
    "{agent} stays silent for {duration}",
    negation="{agent} does not stay silent for {duration}",
    needs=CHAT,
    waits=False,
)
def stays_silent_for(scene: Scene, agent: str, seconds: float) -> Check:
    """It says nothing for that long, even if it is thinking.

    Then Backend stays silent for 8 seconds
    Then Backend does not stay silent for 8 seconds
    """
    return scene.replies.silence(agent, seconds)


@then("the reply took at most {duration}")
def is_quick(scene: Scene, seconds: float) -> Check:
    """From my message to the end of the reply.

    Then the reply took at most 3 seconds
    """
    return scene.replies.speed(seconds)


@then("the reply took more than {duration}", negates=is_quick)
def is_slow(scene: Scene, seconds: float) -> Check:
    """It came, but later than that.

    Then the reply took more than 3 seconds
    """
    return scene.replies.speed(seconds, slower=True)


@then("{agent} reports an error", negation="{agent} does not report an error", needs=CHAT)
def reports_error(scene: Scene, agent: str) -> Check:
    """Since my last action. Any error that a scenario does not expect in this way fails it.

    Then Backend reports an error
    Then Backend does not report an error
    """
    return scene.replies.error(agent)


@then("{agent} has replied {amount} time(s)", negation="{agent} has not replied {amount} time(s)", needs=CHAT)
def has_replied(scene: Scene, agent: str, amount: Amount) -> Check:
    """In the whole scenario. A bare number means exactly that many.

    Then Assistant has replied 2 times
    Then Assistant has not replied 3 times
    """
    return scene.replies.count(agent, amount)


@then(
    "{agent} has replied {amount} time(s) since my last action",
    negation="{agent} has not replied {amount} time(s) since my last action",
    needs=CHAT,
)
def has_replied_lately(scene: Scene, agent: str, amount: Amount) -> Check:
    """A bare number means exactly that many.

    Then Backend has replied 1 time since my last action
    Then Backend has not replied 2 times since my last action
    """
    return scene.replies.count(agent, amount, recent=True)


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
