"""Tell a slip of the fingers from another word."""

from collections.abc import Iterable


def typo_of(word: str, known: Iterable[str]) -> str | None:
    """The known word that is one slip away from `word` (two, if it is long), ignoring case."""
    word = word.casefold()
    near = [
        (slips, candidate)
        for candidate in known
        if abs(len(candidate) - len(word)) <= _allowed(candidate)
        and (slips := _slips(word, candidate.casefold())) <= _allowed(candidate)
    ]
    return min(near)[1] if near else None


def _allowed(word: str) -> int:
    return 0 if len(word) < 3 else 1 if len(word) < 8 else 2


def _slips(typed: str, meant: str) -> int:
    """How many letters were dropped, added, changed or swapped with their neighbour."""
    rows = [list(range(len(meant) + 1))]
    for i, letter in enumerate(typed, 1):
        row = [i]
        for j, wanted in enumerate(meant, 1):
            cost = min(rows[-1][j] + 1, row[-1] + 1, rows[-1][j - 1] + (letter != wanted))
            if i > 1 and j > 1 and letter == meant[j - 2] and typed[i - 2] == wanted:
                cost = min(cost, rows[-2][j - 2] + 1)
            row.append(cost)
        rows.append(row)
    return rows[-1][-1]
