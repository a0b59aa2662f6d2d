"""A check is a query and a matcher. Here are both, and the one procedure that verifies every check."""

from hubspec.checks.amounts import Amount
from hubspec.checks.patterns import Pattern
from hubspec.checks.queries import Evidence, Quantifier, Query, Scope
from hubspec.checks.subjects import Passage, Subject
from hubspec.checks.verifying import Check
from hubspec.checks.worded_matcher import Worded

__all__ = [
    "Amount",
    "Check",
    "Evidence",
    "Passage",
    "Pattern",
    "Quantifier",
    "Query",
    "Scope",
    "Subject",
    "Worded",
]
