"""A real `hubspec mutate` on the conversations of a run: the faults that its checks would let through."""

import json
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from hubspec.errors import BadInput
from hubspec.processes import Process, start_module
from hubspec.studio.views import View
from hubspec.text.escaping import visible

_GRACE = 20
"""Seconds for it to stop the runs that it has started."""
_LAST_LINES = 20


class Search:
    """One at a time: a new one ends the last."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._process: Process | None = None

    def run(self, arguments: Sequence[str]) -> View:
        self.stop()
        with tempfile.TemporaryDirectory(prefix="hubspec-studio-") as scratch:
            findings, log = Path(scratch, "findings.json"), Path(scratch, "output")
            command = ["mutate", "--json", str(findings), *arguments]
            self._process = process = start_module("hubspec", command, log, folder=self._root)
            process.wait()
            if not findings.is_file():
                lines = visible(log.read_text(encoding="utf-8", errors="replace")).strip().splitlines()
                raise BadInput(
                    "No fault could be tried on this run.",
                    details=[each for each in lines[-_LAST_LINES:] if "known failures" not in each],
                    cure="Faults are tried on scenarios that pass, as they are written now.",
                )
            return _view(json.loads(findings.read_bytes()))

    def stop(self) -> None:
        if process := self._process:
            process.terminate()
            try:
                process.wait(_GRACE)
            except subprocess.TimeoutExpired:
                process.kill()


def _view(findings: View) -> View:
    """One step often catches several faults, or one fault in many rows, and is then offered once."""
    offers: dict[tuple[object, ...], View] = {}
    for miss in findings["misses"]:
        place = (miss["after_line"], miss["step"]) if miss["step"] else (miss["scenario"],)
        offer = offers.setdefault(
            (miss["file"], *place), miss | {"file": miss["file"].removeprefix("features/"), "changes": []}
        )
        if (change := visible(miss["change"])) not in offer["changes"]:
            offer["changes"].append(change)
    return {
        "offers": sorted(offers.values(), key=lambda each: not each["step"]),
        "missed": len(findings["misses"]),
        "caught": sum(len(each["caught"]) for each in findings["scenarios"]),
        "untried": len(findings["left_out"]) + len(findings["untried"]),
    }
