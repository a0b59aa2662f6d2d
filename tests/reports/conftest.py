"""Results made to order, for the outcomes and texts that a real run is slow to produce."""

import io
from dataclasses import dataclass
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from hubspec.conversation import (
    Collaboration,
    Judgement,
    Kind,
    Message,
    ModelCall,
    Phase,
    PhaseChange,
    PromptEntry,
    Role,
    Task,
    TaskStatus,
    ToolCall,
    Transcript,
)
from hubspec.profiles import Project
from hubspec.reports.folder import claim_folder
from hubspec.reports.live import Reports
from hubspec.results import (
    Attachment,
    Attempt,
    Outcome,
    Problem,
    Run,
    ScenarioInfo,
    ScenarioResult,
    StepResult,
    Tally,
    Verdict,
)

NOON = 1_800_000_000.0
HOSTILE = '<script>document.title="taken"</script><img src="/picture"> \x1b[31mred\0 ]]> & \ud83d \uffff 🎉'
CHECK = "the reply is free of tool output"


def chat(reply, **more):
    return Transcript(
        [
            Message("1", "Me", Role.USER, "hello", at=NOON),
            Message("2", "Assistant", Role.AGENT, reply, at=NOON + 2, raw={"content": reply}, **more),
        ]
    )


def attempt(outcome=Outcome.PASSED, transcript=None, *problems, seconds=0.5):
    steps = [
        StepResult("When", 'I say "hello"', 9, Outcome.PASSED, NOON, seconds),
        StepResult("Then", CHECK, 10, outcome, NOON + seconds, 0),
    ]
    return Attempt(outcome, NOON, seconds, steps, list(problems), transcript=transcript or chat("Hi!"))


def failure(reply="Hi! You could run kubectl get pods to see."):
    problem = Problem(
        f"Then {CHECK}",
        'Assistant\'s reply contains "kubectl" (tool output):',
        details=("...could run >>kubectl<< get pods...",),
        cure="Keep tools out of greetings.",
        offending=("kubectl",),
        diagnosis=("Last messages:", "  12:01:07  Me         hello", f"  12:01:09  Assistant  {reply}"),
    )
    return attempt(Outcome.FAILED, chat(reply), problem)


def result(name, outcome=Outcome.PASSED, *attempts, reason="", tally=None, line=8, **info):
    scenario = ScenarioInfo(
        f"{name}@{line}", "features/chat/greeting.feature", line, "Greeting", name, **info
    )
    if not attempts and outcome is Outcome.PASSED:
        attempts = [attempt()]
    return ScenarioResult(scenario, Verdict(outcome, reason, tally), list(attempts))


def teamwork():
    tasks = (
        Task("a", 1, "Draft the schema", "", "Architect", TaskStatus.COMPLETED),
        Task("b", 2, "Review the schema", "Look for gaps.", "Reviewer", TaskStatus.IN_PROGRESS, (1,)),
    )
    history = (PhaseChange(Phase.PLANNING, NOON + 0.5), PhaseChange(Phase.EXECUTING, NOON + 3))
    team = ("Architect", "Reviewer")
    transcript = chat("On it.", thinking="They want a schema.")
    transcript.events.insert(1, history[0])
    transcript.events += [
        ToolCall("look_up", {"order": 7}, agent="Assistant", at=NOON + 2, message="2"),
        history[1],
        Message("3", "Hub", Role.SYSTEM, "Your task: review", Kind.TASK, NOON + 4),
    ]
    transcript.collaborations = [
        Collaboration("c", "room", "Design it", Phase.EXECUTING, team, "1. Draft", 1, tasks, history=history)
    ]
    transcript.events += [
        ModelCall(
            NOON, "small", "Assistant", "chat", False, (PromptEntry("system", "Be brief."),), reply="On it."
        )
    ]
    transcript.judgements = [Judgement("it is polite", "On it.", True, "Short but willing.", "{}")]
    transcript.files = {"docs/schema.html": "<h1>Schema</h1>"}
    transcript.artifacts = {"../the plan.md": "1. Draft"}
    transcript.notes = ["Kept channel #room."]
    done = attempt(Outcome.PASSED, transcript, seconds=4)
    done.attachments = [Attachment("From a hook", "text/plain", "txt", b"hooked")]
    done.steps[0].argument = "a doc string"
    inner = StepResult("", "look closer", 0, Outcome.PASSED, NOON)
    inner.attachments = [Attachment("Picture", "image/png", "../png", b"\x89PNG\xff")]
    done.steps[0].steps = [inner]
    return done


def every_outcome():
    down = attempt(Outcome.BROKEN, Transcript(), Problem("set-up", "The hub is down."))
    down.steps = []
    tags = ("critical", "smoke", "allure.label.owner:ops", "allure.issue:https://bugs.example/7")
    return [
        result(
            "Teamwork", Outcome.PASSED, teamwork(), rule="Plans", tags=tags, description="<b>All</b> of it"
        ),
        result("Greeting", Outcome.FAILED, failure(), row={"word": "hello"}, row_source="faq.csv row 12"),
        result("Greeting", line=20, tags=("smoke",)),
        result(f"Hostile {HOSTILE}", Outcome.FAILED, failure(f"kubectl {HOSTILE}\npassed  Forged")),
        result("Down", Outcome.BROKEN, down),
        result("Known", Outcome.KNOWN, failure(), reason="Explains itself again"),
        result("Skipped one", Outcome.SKIPPED, reason="The target lacks memory."),
        result("Skipped two", Outcome.SKIPPED, reason="The target lacks memory."),
        result("Never", Outcome.NOT_RUN, reason="Interrupted."),
        result(
            "Repeated",
            Outcome.FAILED,
            attempt(),
            failure(),
            attempt(transcript=chat("Third time")),
            reason="All 3 must pass.",
            tally=Tally(2, 3, (0.09, 0.99), {2: 1 / 3}),
        ),
    ]


@dataclass
class Written:
    run: Run
    folder: Path
    console: str


class Samples:
    """The builders above, for tests to reach through a fixture."""

    attempt, failure, result = map(staticmethod, (attempt, failure, result))
    chat, every_outcome = map(staticmethod, (chat, every_outcome))

    @staticmethod
    def run(**facts):
        usual = {"id": "run", "started": NOON, "profile": "bot", "target": "a bot, attached", "model": "live"}
        return Run(**(usual | {"model_mode": "live"} | facts))

    @classmethod
    def write(cls, root, results, *, out=None, console=None, progress=False, junit_directory=None, **facts):
        """A whole run of `results`, through every report."""
        run, project = cls.run(**{"planned": len(results), **facts}), Project(root)
        with claim_folder(project, out and str(root / out), run.id) as folder:
            console = console or io.StringIO()
        reports = Reports(
            run, folder, project, console=console, progress=progress, junit_directory=junit_directory
        )
        for each in results:
            reports.add(each)
        run.finished, run.load_seconds, run.run_seconds = True, 0.25, 7
        reports.finish()
        return Written(run, folder, console.getvalue() if isinstance(console, io.StringIO) else "")


@pytest.fixture(scope="session")
def samples():
    return Samples


@pytest.fixture(scope="session")
def written(tmp_path_factory):
    """A run with every outcome."""
    return Samples.write(
        tmp_path_factory.mktemp("project"),
        every_outcome(),
        seed=7,
        caveats=["This proves nothing about a real hub."],
        tested={"suite.commit": "abc123", "agent.Zoë Smith.model": "C:\\models\\é"},
        rerun_options=["-D", "profile=my bot"],
    )


@pytest.fixture
def page(chromium):
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium).new_page()
