"""What a user's code adds to an attempt through `context.attach`, `execute_steps` and the allure package."""

import mimetypes
import time
from collections.abc import Callable
from enum import Enum
from pathlib import Path
from typing import Any, TypeVar

import allure_commons

from hubspec.results import AllureDetails, AllureParameter, Attachment, Attempt, Outcome, Problem, StepResult
from hubspec.runner.behave.problems import outcome_of
from hubspec.runner.events import AllureGlobal, Emit
from hubspec.secrets import MASK, mask

T = TypeVar("T")
hookimpl: Callable[[T], T] = allure_commons.hookimpl  # which has no type hints


class StepRecorder:
    """Puts each piece on the innermost open step, or else on the attempt."""

    def __init__(self) -> None:
        self._attempt: Attempt | None = None
        self._open: list[StepResult] = []

    def collect_for(self, attempt: Attempt | None) -> None:
        self._attempt = attempt
        self._open.clear()

    @property
    def details(self) -> AllureDetails:
        """Outside a scenario they belong to nothing and are lost, as with allure-behave."""
        return self._attempt.allure if self._attempt else AllureDetails()

    def attach(self, attachment: Attachment) -> None:
        if self._attempt is None:
            return  # from a hook that belongs to no scenario
        holder = self._open[-1] if self._open else self._attempt
        holder.attachments.append(attachment)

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
    """A plug-in for the allure package. It notes each call on the attempt, which leaves the worker masked.

    allure-behave's own listener ignores titles, labels and parameters.
    """

    def __init__(self, recorder: StepRecorder, emit: Emit) -> None:
        self._recorder, self._emit = recorder, emit

    @hookimpl
    def attach_data(self, body: bytes | str, name: str | None, attachment_type: Any, extension: str) -> None:
        self._recorder.attach(attachment_of(body, name, attachment_type, extension))

    @hookimpl
    def attach_file(self, source: str, name: str | None, attachment_type: Any, extension: str) -> None:
        self._recorder.attach(_file_attachment(Path(source), name, attachment_type, extension))

    @hookimpl
    def global_attach_data(
        self, body: bytes | str, name: str | None, attachment_type: Any, extension: str
    ) -> None:
        self._emit(AllureGlobal(attachment_of(body, name, attachment_type, extension)))

    @hookimpl
    def global_attach_file(self, source: str, name: str | None, attachment_type: Any, extension: str) -> None:
        self._emit(AllureGlobal(_file_attachment(Path(source), name, attachment_type, extension)))

    @hookimpl
    def global_error(self, message: str, trace: str | None) -> None:
        self._emit(AllureGlobal(Problem("", _text(message), traceback=_text(trace or ""))))

    @hookimpl
    def start_step(self, title: str, params: dict[str, str]) -> None:
        parameters = [AllureParameter(name, _text(value)) for name, value in params.items()]
        self._recorder.open_nested(StepResult("", _text(title), 0, parameters=parameters))

    @hookimpl
    def stop_step(self, exc_val: BaseException | None) -> None:
        self._recorder.close(outcome_of(exc_val) if exc_val else Outcome.PASSED)

    @hookimpl
    def add_title(self, test_title: str) -> None:
        self._recorder.details.title = _text(test_title)

    @hookimpl
    def add_description(self, test_description: str) -> None:
        self._recorder.details.description = _text(test_description)

    @hookimpl
    def add_description_html(self, test_description_html: str) -> None:
        self._recorder.details.description_html = _text(test_description_html)

    @hookimpl
    def add_label(self, label_type: str, labels: tuple[object, ...]) -> None:
        texts = ("true" if label is True else _text(label) for label in labels)
        self._recorder.details.labels += [(_text(label_type), text) for text in texts]

    @hookimpl
    def add_link(self, url: str, link_type: str, name: str | None) -> None:
        self._recorder.details.links.append((_text(link_type), _text(url), _text(name or "")))

    @hookimpl
    def add_parameter(self, name: str, value: object, excluded: bool | None, mode: object) -> None:
        shown_as = _text(mode or "")
        # Allure hides such a value in the report only, and leaves it in the results for anyone to read.
        text = MASK if shown_as in ("masked", "hidden") else _text(value)
        self._recorder.details.parameters.append(AllureParameter(_text(name), text, bool(excluded), shown_as))


def attachment_of(content: bytes | str, name: str | None, kind: Any, extension: str = "") -> Attachment:
    """`kind` is a media type, or one of allure's attachment types."""
    media_type = str(getattr(kind, "mime_type", kind) or "text/plain")
    extension = getattr(kind, "extension", extension)
    extension = extension or (mimetypes.guess_extension(media_type) or ".attach").lstrip(".")
    data = content if isinstance(content, bytes) else str(content).encode(errors="replace")
    return Attachment(str(name or "attachment"), media_type, extension, data)


def _file_attachment(path: Path, name: str | None, kind: Any, extension: str) -> Attachment:
    kind = kind or mimetypes.guess_type(path)[0] or "application/octet-stream"
    return attachment_of(path.read_bytes(), name or path.name, kind, extension or path.suffix.lstrip("."))


def _text(value: object) -> str:
    """Only text is sure to get from a worker to the run. A secret is masked before `str` can escape it."""
    return str(mask(value.value if isinstance(value, Enum) else value))
