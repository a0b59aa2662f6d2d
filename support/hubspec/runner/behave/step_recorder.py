"""Attachments and nested steps, from `context.attach`, `context.execute_steps` and the allure package."""

import mimetypes
import sys
import time
from pathlib import Path
from typing import Any

from hubspec.results import Attachment, Attempt, Outcome, StepResult
from hubspec.runner.behave.problems import outcome_of


class StepRecorder:
    """Puts each piece on the innermost open step, or else on the attempt."""

    def __init__(self) -> None:
        self._attempt: Attempt | None = None
        self._open: list[StepResult] = []

    def collect_for(self, attempt: Attempt | None) -> None:
        self._attempt = attempt
        self._open.clear()

    def attach(self, content: bytes | str, name: str, media_type: str, extension: str = "") -> None:
        if self._attempt is None:
            return  # from a hook that belongs to no scenario
        extension = extension or (mimetypes.guess_extension(media_type) or ".attach").lstrip(".")
        data = content if isinstance(content, bytes) else str(content).encode(errors="replace")
        holder = self._open[-1] if self._open else self._attempt
        holder.attachments.append(Attachment(str(name), str(media_type), extension, data))

    def open(self, step: StepResult) -> None:
        step.started = time.time()
        self._open.append(step)

    def open_nested(self, step: StepResult) -> None:
        if self._open:
            self._open[-1].steps.append(step)
        elif self._attempt is not None:
            steps = self._attempt.steps  # a hook's step goes before the first that has not started
            steps.insert(next((n for n, each in enumerate(steps) if not each.started), len(steps)), step)
        self.open(step)

    def close(self, outcome: Outcome) -> None:
        if self._open:
            step = self._open.pop()
            step.outcome, step.seconds = outcome, time.time() - step.started


class AllureCalls:
    """A plug-in for the allure package, which is never imported unless the user's code imports it."""

    def __init__(self, recorder: StepRecorder) -> None:
        self._recorder = recorder

    def listen(self) -> None:
        """Now if allure is loaded, or else the moment it is: a step may import it in its own body."""
        if "allure_commons" in sys.modules:
            self._register()
        else:
            sys.meta_path.insert(0, self)

    def find_spec(self, name: str, *_: object) -> None:
        if name == "allure":
            sys.meta_path.remove(self)
            self._register()

    def _register(self) -> None:
        from allure_commons import hookimpl, plugin_manager

        cls = type(self)
        for call in (cls.attach_data, cls.attach_file, cls.start_step, cls.stop_step):
            hookimpl(call)
        plugin_manager.register(self)

    def attach_data(self, body: bytes | str, name: str | None, attachment_type: Any, extension: str) -> None:
        media_type = getattr(attachment_type, "mime_type", attachment_type) or "text/plain"
        extension = getattr(attachment_type, "extension", extension)
        self._recorder.attach(body, name or "attachment", media_type, extension)

    def attach_file(self, source: str, name: str | None, attachment_type: Any, extension: str) -> None:
        path = Path(source)
        kind = attachment_type or mimetypes.guess_type(path)[0] or "application/octet-stream"
        self.attach_data(path.read_bytes(), name or path.name, kind, extension or path.suffix.lstrip("."))

    def start_step(self, title: str) -> None:
        self._recorder.open_nested(StepResult("", title, 0))

    def stop_step(self, exc_val: BaseException | None) -> None:
        self._recorder.close(outcome_of(exc_val) if exc_val else Outcome.PASSED)
