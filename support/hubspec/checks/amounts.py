"""How many: `3`, `exactly 3`, `at least 2`, `at most 5`, `between 2 and 5`."""

import math
from dataclasses import dataclass
from typing import ClassVar, Self

from hubspec.errors import BadInput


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

    def __contains__(self, number: int) -> bool:
        return self.least <= number <= self.most

    def __str__(self) -> str:
        if self.is_open:
            return f"at least {self.least}"
        if self.least == self.most:
            return f"exactly {self.least}"
        return f"between {self.least} and {self.most}" if self.least else f"at most {self.most}"
