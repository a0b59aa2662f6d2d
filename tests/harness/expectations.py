"""Feature files that say how each of their scenarios must end, so that one run serves many tests.

    Scenario: A short reply is too short
      Expect failed: is 2 characters long
      When I say "hi"
      Then the reply is at least 40 characters long

A scenario without such a line must pass.
"""

import re
from dataclasses import dataclass

import pytest

_SCENARIO = re.compile(r"^ *Scenario: (.+)\n(?: *Expect (\w+)(?:: (.+))?\n)?", re.MULTILINE)


@dataclass(frozen=True)
class Expectation:
    name: str
    outcome: str
    saying: str

    def check(self, ran):
        assert ran.outcome(self.name) == self.outcome, ran.message(self.name) or ran.output
        assert self.saying in ran.message(self.name)
        assert "Traceback" not in str(ran.scenario(self.name))


def for_each_scenario(*features):
    """Parametrises a test with `expected`, for each scenario in these texts."""
    found = [
        Expectation(name, outcome or "passed", saying)
        for feature in features
        for name, outcome, saying in _SCENARIO.findall(feature)
    ]
    return pytest.mark.parametrize("expected", found, ids=[each.name for each in found])
