"""How many: `3`, `exactly 3`, `at least 2`, `at most 5`, `between 2 and 5`."""

import math
from collections.abc import Callable, Sequence, Sized
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from hamcrest import all_of, greater_than_or_equal_to, has_length, less_than_or_equal_to
from hamcrest.core.matcher import Matcher

from hubspec.checks.worded_matcher import Worded
from hubspec.errors import BadInput
from hubspec.text.wording import count


@dataclass(frozen=True)
class Amount:
    least: int
    most: float

    REGEXP: ClassVar[str] = r"(?:at least |at most |exactly |between \d+ and )?\d+"

    @classmethod
    def read(cls, words: str) -> Self:
        *lead, last = words.lower().split()
        number = int(last)
        match lead:
            case ["at", "least"] if number == 0:
                raise BadInput('"at least 0" is always true, so it checks nothing.')
            case ["at", "least"]:
                return cls(number, math.inf)
            case ["at", "most"]:
                return cls(0, number)
            case ["between", low, _] if int(low) > number:
                raise BadInput(f'"{words}" is never true. Put the smaller number first.')
            case ["between", low, _]:
                return cls(int(low), number)
        return cls(number, number)

    @property
    def is_open(self) -> bool:
        """Whether more can never be too many, so that a wait may end as soon as there are enough."""
        return self.most == math.inf

    @property
    def matcher(self) -> Matcher[Any]:
        return all_of(greater_than_or_equal_to(self.least), less_than_or_equal_to(self.most))

    def of(
        self, verb: str, noun: str, rest: str = "", details: Callable[[Any], Sequence[str]] = lambda items: ()
    ) -> Worded:
        """For a list of that many. The verb "has" and the noun "task" give "has 2 tasks"."""

        def fact(items: Sized) -> str:
            found = f"{verb} {count(len(items), noun)}{rest}"
            return found if len(items) in self else f"{found}, not {self}"

        return Worded(has_length(self.matcher), fact, wanted=f"has {self}", details=details)

    def __contains__(self, number: int) -> bool:
        return self.least <= number <= self.most

    def __str__(self) -> str:
        if self.is_open:
            return f"at least {self.least}"
        if self.least == self.most:
            return f"exactly {self.least}"
        return f"between {self.least} and {self.most}" if self.least else f"at most {self.most}"


SOME = Amount(1, math.inf)
