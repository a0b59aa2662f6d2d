"""A target that stops to ask for my approval before it acts."""

from hubspec.profiles import Need
from hubspec.scene import Scene
from hubspec.vocabulary import Check, then, when

APPROVALS = [Need.APPROVALS]


@then("I am asked for approval", negation="I am not asked for approval", needs=APPROVALS)
def is_asked(scene: Scene) -> Check:
    """Whether the target stops and waits for my approval, after my last action.

    Then I am asked for approval
    Then I am not asked for approval
    """
    return scene.approvals.request()


@then(
    "I am asked to approve the tool {string}",
    negation="I am not asked to approve the tool {string}",
    needs=APPROVALS,
)
def is_asked_about(scene: Scene, tool: str) -> Check:
    """Whether a call of this tool waits for my approval.

    Then I am asked to approve the tool "refund"
    Then I am not asked to approve the tool "lookup_order"
    """
    return scene.approvals.request(tool)


@when("I approve the request", needs=APPROVALS)
def approve(scene: Scene) -> None:
    """Say yes to all that waits. It fails if nothing does.

    When I approve the request
    """
    scene.approvals.answer(approve=True)


@when("I decline the request", needs=APPROVALS)
def decline(scene: Scene) -> None:
    """Say no to all that waits. It fails if nothing does.

    When I decline the request
    """
    scene.approvals.answer(approve=False)
