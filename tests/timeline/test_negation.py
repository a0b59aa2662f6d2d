"""Over the whole vocabulary: a check and its negation never both pass, and neither passes on a blind source.

Each seed makes one conversation on the practice hub, and puts other values into every example of a check.
"""

import random
import re
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from textwrap import dedent

import pytest

import harness
import hubspec_steps  # noqa: F401
from harness import CHECKOUT, Server, completion, team
from harness.steps import as_step
from hubspec.checks.queries import Quantifier
from hubspec.conversation import Sight
from hubspec.errors import BadInput, HubspecError
from hubspec.profiles import HelperModel, Project, load_profile
from hubspec.scene import Stage
from hubspec.targets import kinds
from hubspec.targets.hub import HubDriver
from hubspec.targets.hub.controls import HubControls
from hubspec.targets.memory import Context, Memory
from hubspec.vocabulary import VOCABULARY, BoundStep

OURS = [
    each
    for each in (*VOCABULARY.phrases, *VOCABULARY.subjects, *VOCABULARY.checks)
    if each.function.__module__.startswith("hubspec_steps.")
]
CHECKS = [
    each for each in OURS if each.keyword in ("Then", "check") and each.expression != "{subject} {check}"
]
EXAMPLES = sorted({example for each in OURS for example in each.examples if example.startswith("Then ")})
ANSWERS = [
    "Is it done? Is it done?",
    '{"status": "shipped"}',
    "See main.go.",
    "- hello\n- index.js",
    "lentil",
    "",
]
WORDS = [
    "done",
    "hello",
    "OK",
    "main.go",
    "findings.md",
    "README.md",
    "read_file",
    "tests",
    "agree",
    "review",
]
STARTS = {
    "chat": """
        Given I am in a channel with Assistant and Backend
        Given the workspace is a copy of "minimal-repo"
        Given the conversation is in code mode
        Given the model answers {answer} for Assistant
        Given the model calls the tool "read_file" with:
          | path | README.md |
        Given the model answers "lentil"
        Given the model answers {answer}
        Given my messages carry:
          | semantic_turn_decision | {"action": "answer"} |
        When I say "@Backend review the readme file: go or rust, hello, vegetarian"
        When I say "{mentions} review it until done, hello"
    """,
    "plan": """
        Given a team of Architect and Backend
        Given the discussion is limited to {number} rounds
        When I ask the team to "design a cache"
        When I try to confirm the workspace
    """,
    "work": """
        Given the workspace is a copy of "minimal-repo"
        Given a runbook with these tasks:
          | owner     | task                              | after |
          | Architect | Inspect README.md                 |       |
          | Backend   | Write findings.md about README.md | 1     |
        When I approve the plan
        When I confirm the workspace
        Then every task is completed
        When I {decide} the file changes
    """,
    "memory": """
        Given learning is switched on
        Given a session "job"
        Given a scope "work" with the session "job"
        Given a scope "club"
        Given a peer Bob
        When Alice says "hello" in "job"
        When I teach Backend "Prefer tests"
        When I search the learnings for "tests" for Backend
        When I export my learnings
        When I import the exported learnings
        When I try to say "Remember that I prefer tests"
    """,
    "team": """
        Given I am chatting with Triage
        When I say "Billing asks refund 7"
        When I {answer_it} the request
        When I say "Triage>Billing; Billing calls lookup_order 7; Billing calls refund {number}"
    """,
    "buttons": """
        When I say "Triage: Is it 4,250?; Triage offers Yes/No"
    """,
}


class Notebook(Memory):
    """A memory service that holds one fact, whatever it is told."""

    def recall(self, *_):
        return "hello"

    def card(self, *_):
        return []

    def summaries(self, *_):
        return ["done"]

    def context(self, *_):
        return Context("hello", {"summary": None})


class HubWithMemory(HubDriver):
    parts = (*HubDriver.parts, Notebook)

    def begin(self, scenario):
        session = super().begin(scenario)
        both = [*session.capabilities, Notebook()]
        session.__class__ = type("Both", (type(session),), {"capabilities": both})
        return session


def judge(request):
    verdict = len(request.json["messages"][-1]["content"]) % 2 == 0
    return completion(request, f'{{"reason": "so it is", "verdict": "{str(verdict).lower()}"}}')


@pytest.fixture(scope="module")
def stages(tmp_path_factory):
    """For each start, the stage that it needs."""
    project = Project(CHECKOUT)
    with Server(judge) as server, pytest.MonkeyPatch.context() as patch:
        patch.setattr(kinds, "HubWithMemory", HubWithMemory, raising=False)
        # The practice hub suggests no owners.
        patch.setattr(HubControls, "suggested_owner", lambda *_: "BackendEngineer")
        fast = load_profile("fast", project)
        target = fast.target.model_copy(update={"kind": "hubspec.targets.kinds:HubWithMemory", "lacks": ()})
        helper = HelperModel(kind="openai", url=server.url, model="judge")
        desk = harness.Project(tmp_path_factory.mktemp("team"))
        desk.profile("team", team.PROFILE.replace("team:", "harness.team:"))
        with (
            Stage(fast.model_copy(update={"target": target, "judge": helper}), project) as hub,
            Stage(load_profile("team", Project(desk.root)), project) as agents,
        ):
            yield dict.fromkeys(STARTS, hub) | {"team": agents, "buttons": agents}


@contextmanager
def conversation(stage, start, chance):
    def answer(_):
        return f"'{text}'".replace("\n", " ") if (text := chance.choice(ANSWERS)) else "with nothing"

    script = dedent(STARTS[start])
    script = script.replace("{mentions}", chance.choice(["@Assistant", "@Backend", "@Assistant @Backend"]))
    script = script.replace("{number}", str(chance.randint(1, 3)))
    script = script.replace("{answer_it}", chance.choice(["approve", "decline"]))
    script = re.sub("{answer}", answer, script.replace("{decide}", chance.choice(["approve", "reject"])))
    with ExitStack() as cleanups:
        scene = stage.open_scene(start)
        cleanups.callback(scene.close)
        for step in re.split(r"\n(?=\S)", script.strip()):
            with suppress(HubspecError):  # as when an agent reports an error, or nothing can be seen
                VOCABULARY.bind(as_step(step)).run(scene)
        scene.waiting.settle()
        scene.turns.refuse_late = lambda answers: None  # the limit in `passes` is no demand on the target
        yield scene


def varied(example, chance):
    """The example as it is, and with other texts and numbers."""
    line, newline, block = example.partition("\n")
    line = re.sub(r" within \d+ seconds", "", line).replace("for 8 seconds", "for 10 milliseconds")
    other = re.sub(r'"[^"]*"|(?<= )\d+(?= |$)(?! milli)', lambda found: another(found[0], chance), line)
    for text in dict.fromkeys((line, other)):
        with suppress(BadInput):
            yield VOCABULARY.bind(as_step(text + newline + block))


def another(value, chance):
    return str(chance.randint(1, 3)) if value.isdecimal() else f'"{chance.choice(WORDS)}"'


def every_check(chance):
    """Also each subject with some other check, and each check on text with some other subject."""
    steps = [step for example in EXAMPLES for step in varied(example, chance)]
    on_text = [step for step in steps if step.phrase.expression == "{subject} {check}"]
    return [
        *steps,
        *(
            replace(each, arguments=[chance.choice(on_text).arguments[0], each.arguments[1]])
            for each in on_text
        ),
    ]


def negation(step):
    """By the rules of logic, from the wordings that the vocabulary pairs."""
    quantifier = next((each for each in arguments_of(step) if isinstance(each, Quantifier)), None)
    if quantifier:
        step = with_quantifier(step, Quantifier.EVERY if quantifier is Quantifier.SOME else Quantifier.SOME)
    if quantifier is Quantifier.NO:
        return step
    if step.phrase.opposite:
        return replace(step, phrase=step.phrase.opposite, needs=step.needs | step.phrase.opposite.needs)
    subject, check = step.arguments
    return replace(step, arguments=[subject, replace(check, phrase=check.phrase.opposite)])


def arguments_of(step):
    for each in step.arguments:
        yield from arguments_of(each) if isinstance(each, BoundStep) else [each]


def with_quantifier(step, quantifier):
    def swap(each):
        if isinstance(each, BoundStep):
            return with_quantifier(each, quantifier)
        return quantifier if isinstance(each, Quantifier) else each

    return replace(step, arguments=list(map(swap, step.arguments)))


def phrases_in(step):
    return [step.phrase, *(each.phrase for each in step.arguments if isinstance(each, BoundStep))]


def wording(step):
    return " / ".join(each.expression for each in phrases_in(step))


def passes(step, scene):
    """As the scenario's only check, so what it comes to expect is forgotten. The conversation is over."""
    turns = scene.turns
    expected, excused = set(turns.expected_errors), set(turns.exchange.excused if turns.exchange else ())
    try:
        with scene.waiting.at_most(0.03):
            step.run(scene)
            for check in scene.standing:
                check.verify()
    except HubspecError:
        return False
    finally:
        scene.standing.clear()
        turns.expected_errors = expected
        if turns.exchange:
            turns.exchange.excused = excused
    return True


def test_every_check_has_a_negation_and_every_wording_an_example():
    assert [each.expression for each in CHECKS if each.opposite is None] == []
    shown = {phrase for example in EXAMPLES for phrase in phrases_in(VOCABULARY.bind(as_step(example)))}
    assert [each.expression for each in CHECKS if not (each.hidden or each in shown)] == []


def test_a_check_and_its_negation_never_both_pass(stages):
    decided = set()
    for seed, start in enumerate([*STARTS, "chat", "chat", "chat", "work"]):
        chance = random.Random(seed)
        with conversation(stages[start], start, chance) as scene:
            for step in every_check(chance):
                outcomes = passes(step, scene), passes(negation(step), scene)
                assert outcomes != (True, True), (seed, wording(step), step.arguments)
                decided |= {each.function for each in phrases_in(step) if any(outcomes)}
    # Or else two checks that always fail would do.
    assert [each.expression for each in CHECKS if each.function not in decided] == []


@pytest.mark.parametrize(
    ("hidden", "about"),
    [
        (Sight.MESSAGES, r"^(?!the (target|hub) (does not )?refuse)"),
        (Sight.TOOL_CALLS, r"^(?!.*(offered|approve)).*\btool"),
        (Sight.TOOL_ARGUMENTS, r"the tool .* with:|same arguments"),
        (Sight.TOOL_RESULTS, r"\{outcome\}|result of the tool"),
        (Sight.HANDOVERS, r"hand\w* over|involved"),
        (Sight.APPROVALS, r"asked (for|to) approv|my approval"),
        (Sight.MODEL_CALLS, r"prompt|the model (is|has)"),
        (Sight.BUTTONS, r"button"),
        (Sight.STREAM, r"first word"),
    ],
)
def test_neither_passes_on_a_source_that_cannot_see_what_it_is_about(stages, monkeypatch, hidden, about):
    """Even where the step declares no need for it, as one in Python would not."""
    for stage in set(stages.values()):
        monkeypatch.setattr(stage.abilities, "sights", stage.abilities.sights - {hidden})
    tried = 0
    for seed, start in enumerate(STARTS):
        chance = random.Random(seed)
        with conversation(stages[start], start, chance) as scene:
            for step in filter(lambda each: re.search(about, wording(each)), every_check(chance)):
                tried += 1
                assert not passes(step, scene), wording(step)
                assert not passes(negation(step), scene), wording(step)
    assert tried >= 8
