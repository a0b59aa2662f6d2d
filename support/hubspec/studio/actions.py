"""Everything that the page can ask for. Each action takes JSON values by name, and answers in JSON."""

import threading
from collections.abc import Callable
from pathlib import Path

from hubspec.errors import BadInput, Broken, HubspecError
from hubspec.profiles import Options, Project, load_profile, profile_names
from hubspec.reports.allure.publishing import build_report
from hubspec.reports.folder import INDEX, REPORT
from hubspec.scene import describe
from hubspec.studio.adviser import Adviser
from hubspec.studio.features import Document, FeatureFolder
from hubspec.studio.runs import LiveRun
from hubspec.studio.views import View

_FIRST_DRAFT = """\
Feature: {title}

  Scenario: A greeting gets an answer
    Given I am chatting with Assistant
    When I say "hello"
    Then Assistant replies
"""


class Studio:
    def __init__(self, project: Project, profile: str | None) -> None:
        self._project = project
        self._profile = profile or Options.for_command(project).profile
        self._features = FeatureFolder(project.root / "features")
        self._adviser = Adviser(project)
        self._runs: dict[str, LiveRun] = {}
        self._starting, self._reporting = threading.Lock(), threading.Lock()

    @property
    def actions(self) -> list[Callable[..., object]]:
        writing = (self.overview, self.read, self.create, self.copy, self.save, self.check, self.phrases)
        return [*writing, self.run, self.progress, self.stop, self.report]

    def overview(self) -> View:
        latest = next(reversed(self._runs.values()), None)
        return {
            "project": self._project.root.name,
            "features": self._features.names(),
            "profiles": list(map(self._about_profile, self._profiles())),
            "profile": self._profile,
            "running": {"id": latest.id, "name": latest.name} if latest and latest.is_running else None,
        }

    def read(self, name: str) -> Document:
        return self._features.read(name)

    def create(self, title: str, folder: str) -> Document:
        return self._features.create(title, _FIRST_DRAFT.format(title=" ".join(title.split())), folder)

    def copy(self, name: str, text: str) -> Document:
        """Keep `text` beside the file that it was meant for."""
        path = Path(name)
        return self._features.create(f"{path.stem} mine", text, path.parent.as_posix())

    def save(self, name: str, text: str, version: str | None, as_utf8: bool = False) -> Document:
        return self._features.save(name, text, version, as_utf8=as_utf8)

    def check(self, name: str, text: str) -> View:
        return self._adviser.check(text, self._features.locate(name))

    def phrases(self, words: str) -> list[View]:
        return self._adviser.phrases(words)

    def run(self, name: str, profile: str, line: int = 0) -> View:
        """The whole file, or the scenario that `line` is part of."""
        self._features.read(name)
        if profile not in self._profiles():
            raise BadInput(f'There is no profile "{profile}".')
        with self._starting:
            if any(run.is_running for run in self._runs.values()):
                raise BadInput("A run is still going.", cure="Wait for it, or stop it.")
            run = LiveRun(self._project, name, max(line, 0), profile)
            self._runs[run.id] = run
        return {"id": run.id, "name": name}

    def progress(self, run: str, after: int) -> View:
        return self._run(run).progress(after)

    def stop(self, run: str) -> None:
        self._run(run).stop()

    def report(self, run: str) -> View:
        """The run's Allure report or, where Allure cannot be had, its transcripts and the reason."""
        folder = self.folder_of(run)
        try:
            with self._reporting:
                build_report([folder], self._project)
        except Broken as error:
            return {"page": INDEX, "why": error.message}
        return {"page": REPORT, "why": ""}

    def folder_of(self, run: str) -> Path:
        if folder := self._run(run).folder:
            return folder
        raise BadInput("This run left no report.")

    def close(self) -> None:
        self._adviser.close()
        for run in self._runs.values():
            run.close()

    def _run(self, run: str) -> LiveRun:
        if run not in self._runs:
            raise BadInput("The studio does not know this run.")
        return self._runs[run]

    def _profiles(self) -> list[str]:
        return list(dict.fromkeys([self._profile, *profile_names(self._project)]))

    def _about_profile(self, name: str) -> View:
        try:
            about = describe(load_profile(name, self._project), self._project)
        except HubspecError as error:
            return {"name": name, "about": "", "fault": error}
        return {"name": name, "about": f"{about.target}; model: {about.model}", "fault": None}
