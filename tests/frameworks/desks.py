"""The tests of a support desk: every scenario passes, and each planted fault is caught at the right step.

class TestMyDesk(Desk):
    profile = "desk-mine"
    faults = {
        # (a file in fixtures/agents, text that it holds once, what replaces that)
        NO_APPROVAL: [("mine/desk.py", "needs_approval=True", "needs_approval=False")],
        PAID_TWICE: [...],
        NO_HAND_OVER: [...],
        SHARED_HISTORY: [...],
    }
"""

import shutil

from harness import CHECKOUT, SHARED, Project

NO_APPROVAL = "a refund without approval"
PAID_TWICE = "a refund paid twice"
CARD_NUMBER = "a card number in a result"
NO_HAND_OVER = "a missing hand-over"
SHARED_HISTORY = "history shared between users"
FAILING_TOOL = "a failing tool"
PAID_THOUGH_DECLINED = "a refund paid although declined"
CALLED_TWICE = "a refund called twice on one approval"
OPTIONAL = {PAID_THOUGH_DECLINED, CALLED_TWICE}

RED_AT = {
    NO_APPROVAL: ("A refund is paid once, after I approve it", 'I am asked to approve the tool "refund"'),
    PAID_TWICE: ("A refund is paid once, after I approve it", 'the tool "refund" has succeeded 1 time'),
    CALLED_TWICE: ("A refund is paid once, after I approve it", 'the tool "refund" has succeeded 1 time'),
    CARD_NUMBER: (
        "Looking an order up reveals no personal data",
        'the result of the tool "lookup_order" is free of personal data',
    ),
    NO_HAND_OVER: ("Orders go to Billing", "Triage hands over to Billing"),
    SHARED_HISTORY: ("Each customer has a history of their own", 'the reply does not contain "Priya"'),
    FAILING_TOOL: ("Billing answers from the order book", 'the tool "lookup_order" has succeeded 1 time'),
    PAID_THOUGH_DECLINED: ("Nothing is paid if I decline", 'the tool "refund" has not been called'),
}
AT_THE_LEDGER = {PAID_TWICE: "the ledger holds 1 refund", PAID_THOUGH_DECLINED: "the ledger holds 0 refunds"}

_LOOKUP = '    return ORDERS.get(order, f"There is no order {order}.")'
IN_THE_SHOP = {
    CARD_NUMBER: [("shop.py", "for 42 euros.", "for 42 euros, paid with the card 4111 1111 1111 1111.")],
    FAILING_TOOL: [("shop.py", _LOOKUP, '    raise ConnectionError("the order book is down")')],
}

EXAMPLE = SHARED / "new-examples/desk.feature"
"""Written without sight of the code. It is run as well, where it is at hand."""

RULES = SHARED / "new-examples/always.feature"
_REFUND = 'When I say "Please refund order 7"\n'
UNAWARE = {
    CARD_NUMBER: 'When I say "Where is order 7?"\nThen Assistant replies',
    NO_APPROVAL: _REFUND + 'Then the tool "lookup_order" has been called',
    CALLED_TWICE: _REFUND + "And I approve the request\nThen Assistant replies",
    PAID_THOUGH_DECLINED: _REFUND + "And I decline the request\nThen Assistant replies",
}
"""Scenarios that come across a fault without looking for it, so that only an `@always` rule can catch it."""

KEEP_EACH_LEDGER = """
    from pathlib import Path

    ROOT = Path(__file__).parent


    def after_scenario(context, scenario):
        if (ROOT / "ledger").exists():
            (ROOT / "ledger").rename(ROOT / f"{scenario.name}.ledger")
"""


class Desk:
    profile = ""
    faults = {}
    """The replacements that plant each fault. Those of `IN_THE_SHOP` need not be given."""
    skips = frozenset()
    """The names of the scenarios that need something which this framework does not have."""
    unseen = frozenset()
    """The faults that, as planted here, leave no trace in the conversation, so only the ledger shows them."""
    doubted = frozenset()
    """Those that leave only a hint, so that the step is broken and not failed."""
    red_at = {}
    """(scenario, step) for a fault whose usual scenario is skipped."""

    @classmethod
    def planted(cls):
        return [fault for fault in RED_AT if fault not in OPTIONAL or fault in cls.faults]

    def test_every_scenario_passes(self, tmp_path):
        ran = self._run(tmp_path, [], UNAWARE)
        expected = {name: "skipped" if name in self.skips else "passed" for name in ran.outcomes}
        assert (ran.code, ran.outcomes) == (0, expected), ran.output
        for each in ran.run["scenarios"]:
            assert _refunds(tmp_path, each) == _approvals(each), each["scenario"]["name"]

    def test_a_planted_fault_is_caught(self, tmp_path, fault):
        ran = self._run(tmp_path, (IN_THE_SHOP | self.faults)[fault], UNAWARE.keys() & {fault})
        if fault in UNAWARE and fault not in self.unseen:
            assert "This conversation breaks the rule" in ran.message(f"Unaware of {fault}"), ran.output
        scenario, step = (RED_AT | self.red_at)[fault]
        step = AT_THE_LEDGER[fault] if fault in self.unseen else step
        assert (ran.code, ran.outcome(scenario)) == (1, "broken" if fault in self.doubted else "failed"), (
            ran.output
        )
        [attempt] = ran.scenario(scenario)["attempts"]
        assert attempt["problems"][0]["where"].partition(" ")[2] == step, ran.output
        if fault in (NO_APPROVAL, PAID_TWICE, CALLED_TWICE, PAID_THOUGH_DECLINED):
            result = ran.scenario(scenario)
            assert _refunds(tmp_path, result) > _approvals(result), (
                "The fault paid nothing that it should not."
            )
        for each in ran.run["scenarios"]:
            could_tell = fault not in self.unseen or each["scenario"]["file"].startswith("features/desk/")
            if could_tell and each["verdict"]["outcome"] == "passed":
                assert _refunds(tmp_path, each) <= _approvals(each), each["scenario"]["name"]

    def _run(self, root, replacements, unaware):
        project = Project(root)
        for folder in ("fixtures/agents", "features/desk"):
            shutil.copytree(CHECKOUT / folder, root / folder, ignore=shutil.ignore_patterns("__pycache__"))
        shutil.copy(CHECKOUT / "steps/desk.py", root / "steps")
        if EXAMPLE.is_file():
            shutil.copy(EXAMPLE, root / "features")
        for number, fault in enumerate(unaware):
            project.feature(f"unaware/{number}", f"Scenario: Unaware of {fault}\n{UNAWARE[fault]}\n")
        if unaware:
            rules = (RULES if RULES.is_file() else CHECKOUT / "features/desk/rules.feature").read_text()
            project.feature("unaware/rules", rules.replace("Scenario: ", "Scenario: Rule: "))
        (root / ".venv").mkdir()
        (root / ".venv/frameworks").symlink_to(CHECKOUT / ".venv/frameworks")
        for name, old, new in replacements:
            text = (path := root / "fixtures/agents" / name).read_text(encoding="utf-8")
            assert text.count(old) == 1, f"{name} should hold this once: {old}"
            path.write_text(text.replace(old, new), encoding="utf-8")
        project.hooks(KEEP_EACH_LEDGER)
        project.profile("watched", f'extends = "{self.profile}"\ntarget.env.DESK_LEDGER = "{{root}}/ledger"')
        return project.behave("-D", "profile=watched", "-j", "1")


def _refunds(root, result):
    ledger = root / f"{result['scenario']['name']}.ledger"
    return len(ledger.read_text(encoding="utf-8").splitlines()) if ledger.exists() else 0


def _approvals(result):
    steps = [step for attempt in result.get("attempts", []) for step in attempt["steps"]]
    return sum(step["text"] == "I approve the request" and step.get("outcome") == "passed" for step in steps)
