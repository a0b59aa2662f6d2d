"""Everything that the page can ask for. Each action takes JSON values by name, and answers in JSON."""

from collections.abc import Callable
from pathlib import Path

from hubspec.profiles import Project
from hubspec.studio.adviser import Adviser
from hubspec.studio.connect import Connecting
from hubspec.studio.features import Document, FeatureFolder, title_in
from hubspec.studio.results import Results
from hubspec.studio.talk import Talking
from hubspec.studio.views import View
from hubspec.studio.wastebasket import Wastebasket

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
        self._features = FeatureFolder(project.root / "features")
        self._wastebasket = Wastebasket(project, self._features)
        self._adviser = Adviser(project)
        self._connecting = Connecting(project)
        self.results = Results(project, self._features, profile)
        self._talking = Talking(project, self._features, self.results.choose_profile)

    @property
    def actions(self) -> list[Callable[..., object]]:
        writing = (self.overview, self.read, self.create, self.copy, self.save, self.check, self.phrases)
        filing = (self.move, self.moved_to, self.add_folder, self.remove_folder)
        parts = (self._wastebasket, self._connecting, self._talking, self.results)
        return [*writing, *filing, self.cast, *(action for part in parts for action in part.actions)]

    def overview(self) -> View:
        return {
            "project": self._project.root.name,
            "features": self._features.names(),
            "titles": {each.name: title_in(each.text) for each in self._features.documents()},
            "folders": self._features.folders(),
            **self.results.overview(),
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

    def move(self, name: str, folder: str, title: str) -> str:
        return self._features.move(name, folder, title)

    def moved_to(self, version: str) -> str | None:
        """Where a file that has gone may be now: the feature that has this very content."""
        return next((each.name for each in self._features.documents() if each.version == version), None)

    def add_folder(self, parent: str, name: str) -> None:
        self._features.add_folder(parent, name.strip())

    def remove_folder(self, name: str) -> None:
        self._features.remove_folder(name)

    def check(self, name: str, text: str, profile: str = "") -> View:
        return self._adviser.check(text, self._features.locate(name), profile)

    def phrases(self, words: str, profile: str = "") -> list[View]:
        return self._adviser.phrases(words, profile)

    def cast(self, profile: str) -> View:
        return self._adviser.cast(profile)

    def close(self) -> None:
        self._adviser.close()
        self._talking.close()
        self.results.close()
