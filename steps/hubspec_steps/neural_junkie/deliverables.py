"""Where a team works, and files whose names are not known beforehand. In a name, `*` stands for anything."""

from collections.abc import Sequence

from hubspec.checks.amounts import Amount
from hubspec.checks.subjects import Subject
from hubspec.profiles import Need
from hubspec.scene import Scene
from hubspec.vocabulary import Check, given, optional, parameter, subject, then, when
from hubspec_steps.needs import ON_DISK, PROPOSALS, TEAMWORK

parameter(
    "any_amount",
    f"any|{Amount.REGEXP}",
    lambda words, _: None if words.lower() == "any" else Amount.read(words),
    reads="any/N",
)
optional("to_path", "to {string}", reads='[to "path"]')
optional("besides", "besides {list}", absent=())


@given("the collaboration is started with {string}", needs=TEAMWORK)
def start_with(scene: Scene, options: str) -> None:
    """Add options to the hub's command that starts it, where no phrase does so.

    Given the collaboration is started with "--worktree"
    """
    scene.team.start_with(options)


@when("I confirm the workspace with the source {string}", needs=[*TEAMWORK, Need.SHARED_DISK])
def confirm_source(scene: Scene, folder: str) -> None:
    """For work in a git worktree: the hub is given a fresh copy of that folder to branch from.

    When I confirm the workspace with the source "fixtures/minimal-repo"
    """
    scene.team.confirm_workspace(scene.workspace.copy_aside(folder))


@when("I approve {any_amount} file change(s){to_path}", needs=PROPOSALS)
def approve_some(scene: Scene, amount: Amount | None, path: str | None) -> None:
    """Once the target is quiet, approve all whose path has this text. There must be that many. With `any`
    there may be none, as the hub may approve some itself: then check the file.

    When I approve at least 1 file change to "findings.md"
    When I approve any file changes to "findings.md"
    """
    scene.files.approve_some(amount, path)


@then(
    "the collaboration has a source folder",
    negation=("the collaboration does not have a source folder", "the collaboration has no source folder"),
    needs=[Need.BOUND_WORKSPACE],
    waits=False,
)
def has_source(scene: Scene) -> Check:
    """Whether the hub has taken my workspace as the one to work in.

    Then the collaboration has a source folder
    Then the collaboration does not have a source folder
    """
    return scene.phases.source()


@then(
    "the team works in the folder {string}",
    negation="the team does not work in the folder {string}",
    needs=[*TEAMWORK, Need.SHARED_DISK],
    waits=False,
)
def works_in(scene: Scene, folder: str) -> Check:
    """Where in the workspace the hub says that the team works.

    Then the team works in the folder "collabs/{collaboration}"
    Then the team does not work in the folder "core"
    """
    return scene.files.working_folder(folder)


@then(
    "{agent} replies or proposes a file change",
    negation="{agent} neither replies nor proposes a file change",
    needs=PROPOSALS,
)
def responds(scene: Scene, agent: str) -> Check:
    """Whether it has done either of these since my last message.

    Then Backend replies or proposes a file change
    Then Backend neither replies nor proposes a file change
    """
    return scene.replies.reply_or_change(agent)


@then("{amount} task(s) deliver(s) a file", negation="not {amount} task(s) deliver(s) a file", needs=TEAMWORK)
def deliver_files(scene: Scene, amount: Amount) -> Check:
    """Count the tasks whose text says "write", or names a Markdown file or one under collabs/.

    Then at least 1 task delivers a file
    Then not exactly 2 tasks deliver a file
    """
    return scene.plan.file_tasks(amount)


@then(
    "the agents have written {amount} file(s) like {string}{besides}",
    negation="the agents have not written {amount} file(s) like {string}{besides}",
    needs=ON_DISK,
)
def has_written(scene: Scene, amount: Amount, pattern: str, besides: Sequence[str]) -> Check:
    """Count new or changed files. In a name, `*` stands for anything. `besides` leaves some out.

    Then the agents have written at least 2 files like "docs/*.md" besides "README.md"
    Then the agents have not written at least 1 file like "*.js"
    """
    return scene.files.count(amount, pattern, besides)


@subject("the first file like {or_list}", needs=ON_DISK)
def first_file(scene: Scene, patterns: Sequence[str]) -> Subject:
    """Among the files that the target has written, by the list's order and then by name. `*` is anything.

    Then the first file like "findings.md" or "docs/*.md" contains "main.go"
    """
    return scene.files.first(patterns)


@subject("the plan with its task titles", needs=TEAMWORK)
def plan_and_titles(scene: Scene) -> Subject:
    """The plan's text, and then the titles that the hub gave its tasks.

    Then the plan with its task titles does not contain "workstream"
    """
    return scene.plan.text(with_titles=True)
