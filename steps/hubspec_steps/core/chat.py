"""Talking to agents, and hearing back."""

from collections.abc import Callable, Sequence

from hubspec.checks.amounts import Amount
from hubspec.checks.queries import Quantifier
from hubspec.checks.subjects import Subject
from hubspec.profiles import Need
from hubspec.scene import Scene
from hubspec.scene.chat.attachments import find_attachment, read_attachment
from hubspec.vocabulary import Check, given, optional, parameter, subject, then, when
from hubspec_steps.needs import CHAT

parameter("attachment", vet=find_attachment, reads='"file"')
optional("to_agent", "to {agent}")
optional("lately", "since my last action", absent=False)


@given("I am chatting with {agent}", needs=CHAT)
def chat_with(scene: Scene, agent: str) -> None:
    """Start a private conversation. Assistant is the only agent, or whoever answers for a team.

    Given I am chatting with Assistant
    """
    scene.chat.open([agent], private=True)


@given("I am the user {string}")
def become(scene: Scene, user: str) -> None:
    """Act as one of the users that the profile names. Put it before my first action.

    Given I am the user "gold"
    """
    scene.chat.become(user)


@when("I switch to the user {string}", needs=CHAT)
def switch_user(scene: Scene, user: str) -> None:
    """Each user has a conversation and a login of their own. Switching back resumes theirs.

    When I switch to the user "bob"
    """
    scene.chat.switch_to(user)


@given("{agents} is/are online", needs=CHAT)
def are_online(scene: Scene, agents: Sequence[str]) -> None:
    """These agents must be there, although I do not address them. If not, the scenario is broken.

    Given Architect and Backend are online
    """
    for agent in agents:
        scene.cast.agent(agent)


@when("I say {string}{to_agent}", needs=CHAT)
def say(scene: Scene, text: str, agent: str | None) -> None:
    '''Send a message, after waiting for the reply to my previous one. In a channel, `to` mentions that
    agent. Any quoted text may be a doc string.

    When I say "hello"
    When I say "hello" to Backend
    When I say:
      """
      Two lines,
      with "quotes".
      """
    '''
    scene.chat.say(text, to=agent)


@when("I say {string} {how_many} time(s)", needs=CHAT)
def repeat(scene: Scene, text: str, times: int) -> None:
    """Send the same message again after each reply, to make a conversation long.

    When I say "And then?" 8 times
    """
    for _ in range(times):
        scene.chat.say(text)


@when("I attach {attachment}", needs=[Need.ATTACHMENTS])
def attach(scene: Scene, name: str) -> None:
    """Send a file from fixtures/ along with the next thing that I say.

    When I attach "receipt.png"
    """
    scene.chat.attach(read_attachment(name, scene.project))


@when("I interrupt with {string}", needs=CHAT)
def interrupt(scene: Scene, text: str) -> None:
    """Send a message without waiting for the reply to my previous one.

    When I interrupt with "wait"
    """
    scene.chat.say(text, wait=False)


@when("I start a new conversation", needs=CHAT)
def start_over(scene: Scene) -> None:
    """Begin again with the same agents, as the same user, and with no history.

    When I start a new conversation
    """
    scene.chat.start_over()


@when("I try to {action}")
def attempt(scene: Scene, action: Callable[[], None]) -> None:
    """Do something that the target may refuse. If it does, the scenario goes on, to check that.

    When I try to approve the plan
    """
    scene.turns.refusals.attempt(action)


@then(
    ("the target refuses", "the hub refuses"),
    negation=("the target does not refuse", "the hub does not refuse"),
    waits=False,
)
def refuses(scene: Scene) -> Check:
    """Whether the target refused my last `I try to` step.

    Then the target refuses
    Then the target does not refuse
    """
    scene.abilities.require_live()
    return scene.turns.refusals.refusal()


@then(
    ("the target refuses with {string}", "the hub refuses with {string}"),
    negation=("the target does not refuse with {string}", "the hub does not refuse with {string}"),
    waits=False,
)
def refuses_with(scene: Scene, text: str) -> Check:
    """Whether the target refused my last `I try to` step, with this text in its reason.

    Then the target refuses with "planning phase"
    Then the target does not refuse with "budget"
    """
    scene.abilities.require_live()
    return scene.turns.refusals.refusal(text)


@then("{agent} replies", needs=CHAT)
def replies(scene: Scene, agent: str) -> Check:
    """It answers my last message. An error or an empty message is no answer.

    Then Assistant replies
    Then Assistant replies within 30 seconds
    """
    return scene.replies.replies(agent)


@then(("{agent} does not reply", "{agent} stays silent"), needs=CHAT, waits=False, negates=replies)
def does_not_reply(scene: Scene, agent: str) -> Check:
    """For `does not reply`, it has said nothing since my last action, and the target has gone quiet.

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
    """Whether it says nothing for that long. It may be thinking.

    Then Backend stays silent for 8 seconds
    Then Backend does not stay silent for 8 seconds
    """
    return scene.replies.silence(agent, seconds)


@then("the reply took at most {duration}")
def is_quick(scene: Scene, seconds: float) -> Check:
    """The time from my last action to the end of the reply.

    Then the reply took at most 3 seconds
    """
    return scene.replies.speed(seconds)


@then("the reply took more than {duration}", negates=is_quick)
def is_slow(scene: Scene, seconds: float) -> Check:
    """With `more than`, the reply must still come.

    Then the reply took more than 3 seconds
    """
    return scene.replies.speed(seconds, slower=True)


@then("{agent} reports an error", negation="{agent} does not report an error", needs=CHAT)
def reports_error(scene: Scene, agent: str) -> Check:
    """Whether it has reported one since my last action. An error that no step expects fails a scenario.

    Then Backend reports an error
    Then Backend does not report an error
    """
    return scene.replies.error(agent)


@then(
    "{agent} has replied {amount} time(s){lately}",
    negation="{agent} has not replied {amount} time(s){lately}",
    needs=CHAT,
)
def has_replied(scene: Scene, agent: str, amount: Amount, recent: bool) -> Check:
    """Count its replies in the scenario, or since my last action. A bare number means exactly that many.

    Then Assistant has replied 2 times
    Then Backend has replied 1 time since my last action
    Then Assistant has not replied 3 times
    Then Backend has not replied 2 times since my last action
    """
    return scene.replies.count(agent, amount, recent=recent)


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
    """Each reply in the scenario, checked separately. There must be at least one.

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
