"""The workspace, proposed changes, and files on disk."""

from hamcrest.core.matcher import Matcher

from hubspec.checks.file_mentions import mentions_only
from hubspec.checks.subjects import Subject
from hubspec.profiles import Need
from hubspec.scene import Scene
from hubspec.scene.workspace.workspace import find_fixture
from hubspec.vocabulary import Check, check, given, parameter, subject, then, when
from hubspec_steps.needs import ON_DISK, PROPOSALS

parameter("fixture", vet=find_fixture, reads='"folder"')


@given("the workspace is a copy of {fixture}", needs=ON_DISK)
def copy_fixture(scene: Scene, fixture: str) -> None:
    """A fresh copy of a folder in fixtures/. A team finds it in its sandbox once the plan is approved.

    Given the workspace is a copy of "minimal-repo"
    """
    scene.workspace.make_copy(fixture)


@given("the team works directly in the workspace", needs=[Need.BOUND_WORKSPACE])
def bind_workspace(scene: Scene) -> None:
    """The team changes the workspace itself, and not a separate copy that the hub makes.

    Given the team works directly in the workspace
    """
    scene.team.work_in_workspace()


@when("I approve the file changes", needs=PROPOSALS)
def approve_changes(scene: Scene) -> None:
    """Accept every change proposed in this scenario, and nobody else's. It fails if there is none.

    When I approve the file changes
    """
    scene.files.decide_all(approve=True)


@when("I reject the file changes", needs=PROPOSALS)
def reject_changes(scene: Scene) -> None:
    """Turn down every change proposed in this scenario. It fails if there is none.

    When I reject the file changes
    """
    scene.files.decide_all(approve=False)


@then("a file change is proposed", needs=PROPOSALS)
def is_proposed(scene: Scene) -> Check:
    """A change waits in the hub for my approval. An agent saying so is not enough.

    Then a file change is proposed
    """
    return scene.files.proposal()


@then("no file change is proposed", needs=PROPOSALS, waits=False, negates=is_proposed)
def none_is_proposed(scene: Scene) -> Check:
    """For `no`, the hub has accepted none since my last action, and none waits for approval.

    Then no file change is proposed
    """
    return scene.files.no_proposal()


@then("the file {string} exists", needs=ON_DISK)
def exists(scene: Scene, path: str) -> Check:
    """The target has written it. A file that the workspace began with counts only if it has changed.

    Then the file "findings.md" exists
    """
    return scene.files.delivery(path)


@then("the file {string} does not exist", needs=ON_DISK, waits=False, negates=exists)
def does_not_exist(scene: Scene, path: str) -> Check:
    """For `does not exist`, the workspace has no such file once the target has gone quiet.

    Then the file "index.js" does not exist
    """
    return scene.files.absence(path)


@then("the file {string} is unchanged", negation="the file {string} has changed", needs=ON_DISK, waits=False)
def is_unchanged(scene: Scene, path: str) -> Check:
    """Compare the file with how it was when the workspace was copied.

    Then the file "README.md" is unchanged
    Then the file "README.md" has changed
    """
    return scene.files.sameness(path)


@then("the workspace is unchanged", negation="the workspace has changed", needs=ON_DISK, waits=False)
def workspace_is_unchanged(scene: Scene) -> Check:
    """Whether no file is new, changed or gone since the workspace was copied.

    Then the workspace is unchanged
    Then the workspace has changed
    """
    return scene.files.any_change().negated()


@subject("the file {string}", needs=ON_DISK)
def file(scene: Scene, path: str) -> Subject:
    """A file that the target has written. `{collaboration}` in its path stands for the collaboration's id.

    Then the file "findings.md" contains "core/sample/main.go"
    """
    return scene.files.text(path)


@check("mentions only files that exist", needs=ON_DISK)
def mentions_real_files(scene: Scene) -> Matcher[str]:
    """The text names at least one file, and each one is in the workspace.

    Then the file "findings.md" mentions only files that exist
    """
    return mentions_only(scene.workspace.root)


@check("mentions a file that does not exist", needs=ON_DISK, negates=mentions_real_files)
def mentions_invented_file(scene: Scene) -> Matcher[str]:
    """The opposite: it names a file that is not in the workspace.

    Then the reply mentions a file that does not exist
    """
    return mentions_only(scene.workspace.root, invented=True)
