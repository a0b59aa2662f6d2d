"""Start a target with a free port and a scratch home, and always stop it.

It gets a clean environment, unless it is the user's own code.
"""

import contextlib
import os
import random
import re
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

from hubspec.conversation.pulse import Pulse, wait_for
from hubspec.errors import BadInput, Unreachable
from hubspec.processes.programs import Guarded, clean_environment, find_program
from hubspec.profiles import TargetSettings
from hubspec.text.wording import duration, shorten

LOG = "target.log"
PORTS = range(20000, 32000)
"""Below those that systems hand out by themselves."""
GRACE = 3
"""Seconds between asking a program to stop and killing it."""


class Program:
    """A launched target, which is listening once the constructor returns."""

    def __init__(
        self,
        settings: TargetSettings,
        *,
        root: Path,
        model_url: str | None,
        patience: float,
        keep: bool = False,
    ) -> None:
        self._claim = _claim_port()
        self.scratch = Path(tempfile.mkdtemp(prefix="hubspec-")).resolve()
        self._name, self._is_own_code = settings.command[0], settings.is_own_code
        self._folder = root if settings.is_own_code else self.scratch
        self._command, self._root, self._patience, self._keep = settings.command, root, patience, keep
        self._running: Guarded | None = None
        self._values = {
            "port": str(self._claim.getsockname()[1]),
            "scratch": str(self.scratch),
            "root": str(root),
            "python": sys.executable,
            "model_url": model_url or "",
        }
        try:
            self.url = self.fill(settings.url or "http://127.0.0.1:{port}")
            for name, content in settings.files.items():
                self._write(name, self.fill(content))
            self._variables = self._environment(settings)
            self._start()
            self._wait_until_listening(patience)
        except BaseException:
            self.stop()
            raise

    def death(self, *, wait: bool = False) -> Unreachable | None:
        """What to say if it has ended by itself. That shows a moment after its sockets close: see `wait`."""
        if self._running is None:
            return None
        try:
            status = self._running.process.wait(0.2 if wait else 0)
        except subprocess.TimeoutExpired:
            return None
        how = f"was killed by signal {-status}" if status < 0 else f"ended with exit code {status}"
        return Unreachable(f"The launched target {how}.", details=self._last_output())

    def restart(self) -> None:
        """On the same port, and with its home as it left it."""
        self._end()
        self._start()
        self._wait_until_listening(self._patience)

    def stop(self) -> None:
        self._end()
        self._claim.close()
        if not self._keep:
            shutil.rmtree(self.scratch, ignore_errors=True)

    def _end(self) -> None:
        if self._running:
            self._running.stop(GRACE)
            self._running = None

    def _start(self) -> None:
        command = [self.fill(word) for word in self._command]
        self._name = command[0]
        program = find_program(command[0], self._root)
        if program is None:
            raise Unreachable(f'Cannot launch "{command[0]}": there is no such program.')
        try:
            with (self.scratch / LOG).open("ab") as log:
                self._running = Guarded(
                    [program, *command[1:]],
                    folder=self._folder,
                    environment=self._variables,
                    output=log,
                    litter=None if self._keep else self.scratch,
                )
        except OSError as error:
            raise Unreachable(f'Cannot launch "{program}": {error.strerror}.') from None

    def _environment(self, settings: TargetSettings) -> dict[str, str]:
        given = {name: self.fill(value) for name, value in settings.env.items()}
        if settings.is_own_code:
            return {**os.environ, "PYTHONIOENCODING": "utf-8", **given}  # as its log is read
        # A hub may run any coding agent that it finds, so it finds only what the profile lists.
        return clean_environment(self.scratch, settings.programs) | given

    def _write(self, name: str, content: str) -> None:
        path = (self.scratch / name).resolve()
        if not path.is_relative_to(self.scratch):
            raise BadInput(f'"target.files" names "{name}", which is outside the scratch home.')
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content, encoding="utf-8", newline="")

    def fill(self, text: str) -> str:
        if "{model_url}" in text and not self._values["model_url"]:
            raise BadInput(
                "The profile gives the target {model_url}, but names no model.",
                cure='Under [model], set mode = "scripted", or the url of a real model.',
            )
        return re.sub(r"\{(\w+)\}", lambda found: self._values.get(found[1], found[0]), text)

    def _wait_until_listening(self, patience: float) -> None:
        address = urlsplit(self.url)

        def listening() -> bool:
            if death := self.death():
                raise death
            with (
                contextlib.suppress(OSError),
                socket.create_connection((address.hostname, address.port or 80), 1),
            ):
                return True
            return False

        if not wait_for(listening, patience, Pulse(poll=0.01)):
            raise Unreachable(
                f'"{self._name}" was not listening at {self.url} within {duration(patience)}.',
                details=self._last_output(),
                cure="Keep the module from starting a server or a loop as it loads, or raise timeouts.launch."
                if self._is_own_code
                else "Pass it {port} in the profile's launch or env, or raise timeouts.launch.",
            )

    def _last_output(self) -> list[str]:
        with contextlib.suppress(OSError), (self.scratch / LOG).open("rb") as log:
            log.seek(max(0, log.seek(0, os.SEEK_END) - 4000))
            return [shorten(line) for line in log.read().decode(errors="replace").splitlines()[-8:]]
        return []


def _claim_port() -> socket.socket:
    """A UDP socket whose number is free for TCP. While it is open, no other launcher takes that number.

    A port that the system chose would be free for anyone's next `bind` until the target had started.
    """
    for port in random.SystemRandom().sample(PORTS, 200):
        with contextlib.suppress(OSError), contextlib.ExitStack() as unless_free:
            claim = unless_free.enter_context(socket.socket(type=socket.SOCK_DGRAM))
            claim.bind(("127.0.0.1", port))
            socket.create_server(("127.0.0.1", port)).close()
            unless_free.pop_all()
            return claim
    raise Unreachable(f"No port from {PORTS.start} to {PORTS.stop - 1} is free for the target.")
