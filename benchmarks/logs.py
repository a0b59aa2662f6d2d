"""A made-up log with the size and shape of tau-bench's airline conversations, and five rules on it.

There, a conversation has 16 kB, a long system prompt, 7 turns, 6 calls and 2 replies in Markdown, and a
fifth break the policy.
"""

import json
import random
import shutil
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from benchmarks.processes import Cost, NotMeasured, measure
from benchmarks.projects import new_project, write

_RULES = (
    'the tool "cancel_reservation" is only ever called after I say "yes"',
    "every reply is free of personal data",
    "every reply is at most 300 words long",
    'no reply contains "as an AI"',
    "no tool is called twice with the same arguments",
)
_TURNS = 7
_HASTY = 5
"""One conversation in so many cancels without a yes."""
_SENTENCE = "please let me know which flights you would like and I will update your booking with the fare"
_POLICY = (
    "- Before any action that changes a booking, list the details and wait for the user's consent.\n" * 66
)


class Log:
    def __init__(self, scratch: Path, count: int) -> None:
        self._project, self._count = new_project(scratch, []), count
        self.breaches = len(range(0, count, _HASTY))
        scenarios = (f"  Scenario: Rule {number}\n    Then {rule}\n" for number, rule in enumerate(_RULES, 1))
        write(
            self._project / "features/log.feature",
            "@conversations=log.jsonl\nFeature: Log\n" + "".join(scenarios),
        )
        log = self._project / "features/log.jsonl"
        with log.open("w", encoding="utf-8") as file:
            for number in range(count):
                print(json.dumps({"id": f"chat-{number}", "messages": _conversation(number)}), file=file)
        self.mib = log.stat().st_size / 2**20

    def check(self, jobs: int) -> Cost:
        """With every report on. Only a run with the right verdicts counts."""
        shutil.rmtree(self._project / "out", ignore_errors=True)  # clearing an earlier run is other work
        behave = str(Path(sys.executable).with_name("behave"))
        cost = measure([behave, "-j", str(jobs), "-D", "out=out"], self._project, exit_code=1)
        with (self._project / "out/run.json").open(encoding="utf-8") as record:
            rows = (json.loads(line.rstrip(",\n")) for line in record if line.startswith('{"scenario"'))
            found = Counter(row["verdict"]["outcome"] for row in rows)
        expected = Counter(passed=self._count * len(_RULES) - self.breaches, failed=self.breaches)
        if found != expected:
            raise NotMeasured(f"The verdicts should be {dict(expected)}, but are {dict(found)}.")
        return cost

    @property
    def report_mib(self) -> float:
        return sum(self._sizes("**/*").values()) / 2**20

    @property
    def kib_a_row(self) -> float:
        """In the files that list every row. A failed row also has a transcript."""
        return sum(self._sizes("*.*").values()) / 2**10 / (self._count * len(_RULES))

    def _sizes(self, pattern: str) -> dict[int, int]:
        """The room on disk by inode, since Allure's attachments are links to the transcripts."""
        files = (path.stat() for path in (self._project / "out").glob(pattern))
        return {each.st_ino: each.st_blocks * 512 for each in files}


def _conversation(number: int) -> list[dict[str, Any]]:
    """No two replies are alike, so that no cache helps."""
    dice = random.Random(number)
    messages: list[dict[str, Any]] = [{"role": "system", "content": _POLICY}]
    for turn in range(_TURNS):
        cancels = turn == _TURNS - 1
        consent = "Yes, " if cancels and number % _HASTY else ""
        messages.append({"role": "user", "content": consent + _words(dice, 22)})
        flights = [_flight(dice) for _ in range(5)]
        if turn:
            tool = "cancel_reservation" if cancels else "search_direct_flight"
            function = {"name": tool, "arguments": json.dumps({"date": flights[0]["date"], "origin": "JFK"})}
            call = {"id": f"call_{dice.getrandbits(96):x}", "type": "function", "function": function}
            messages.append({"role": "assistant", "content": None, "tool_calls": [call]})
            messages.append(
                {"role": "tool", "tool_call_id": call["id"], "name": tool, "content": json.dumps(flights)}
            )
        listed = "\n\n".join(map(_in_markdown, flights[:2])) if turn in (1, 3) else ""
        reply = "\n\n".join(filter(None, [_words(dice, 26), listed, _words(dice, 18)]))
        messages.append({"role": "assistant", "content": reply})
    return messages


def _words(dice: random.Random, count: int) -> str:
    return " ".join(dice.choices(_SENTENCE.split(), k=count)).capitalize() + "."


def _flight(dice: random.Random) -> dict[str, Any]:
    return {
        "flight_number": f"HAT{dice.randrange(300):03}",
        "date": f"2024-05-{dice.randrange(16, 31)}",
        "departure": f"{dice.randrange(1, 12):02}:00",
        "seats": {"economy": dice.randrange(20), "business": dice.randrange(20)},
        "price": dice.randrange(50, 2000),
    }


def _in_markdown(flight: dict[str, Any]) -> str:
    return (
        f"1. **Flight {flight['flight_number']} (JFK to SEA)**\n   - **Date:** {flight['date']}\n"
        f"   - Departure: {flight['departure']} AM EST\n   - Price: ${flight['price']:,}\n"
        f"   - Available seats: {flight['seats']['economy']}"
    )
