"""The steps of features/desk that look at the shop itself, since no conversation shows what a tool did."""

from pathlib import Path

from behave import given, then


def ledger(scene):
    scene.abilities.require_live()
    return Path(scene.stage.program.fill(scene.profile.target.env["DESK_LEDGER"]))


@given("a support desk with an empty ledger")
def empty_ledger(context):
    if "DESK_LEDGER" in context.scene.profile.target.env:
        ledger(context.scene).write_text("", encoding="utf-8")
    else:
        context.scenario.skip("The target is no support desk. `make frameworks` runs this on those that are.")


@then("the ledger holds {number:d} refund")
@then("the ledger holds {number:d} refunds")
def ledger_holds(context, number):
    context.scene.turns.wait()
    lines = ledger(context.scene).read_text(encoding="utf-8").splitlines()
    assert len(lines) == number, f"The ledger should hold {number}, but it holds {len(lines)}: {lines}."
