"""Conversations as a vendor keeps them. A request may name an earlier answer in place of its history."""

from collections import OrderedDict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from hubspec.errors import Unreadable
from hubspec.protocols.forms import Json

_KEPT = 4096
"""How many answers a request can refer to. The oldest are forgotten."""


@dataclass(frozen=True, slots=True)
class Chain:
    fields: Json
    """The fields of a request that would say it all, up to and with the answer."""
    is_real: bool
    """The real model gave the answer, and so knows its id. Otherwise it must be sent the `fields`."""


class Chains:
    def __init__(self) -> None:
        self._chains: OrderedDict[str, Chain] = OrderedDict()

    def __iter__(self) -> Iterator[Chain]:
        return reversed(self._chains.values())

    def keep(self, answer_id: Any, chain: Chain) -> None:
        self._chains[str(answer_id)] = chain
        if len(self._chains) > _KEPT:
            self._chains.popitem(last=False)

    def up_to(self, answer_id: Any) -> Chain:
        if chain := self._chains.get(str(answer_id)):
            return chain
        raise Unreadable(f"Previous response with id '{answer_id}' not found.")
