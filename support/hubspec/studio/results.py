"""The page's actions about runs: start one, try its checks again, open an earlier one, pass it on."""

import contextlib
import io
import threading
import zipfile
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from pathlib import Path, PurePosixPath

from hubspec.authoring.init.starters import is_sample
from hubspec.compare.comparison import compare
from hubspec.errors import BadInput, Broken, HubspecError
from hubspec.profiles import Options, Project, load_profile, profile_names
from hubspec.profiles.project import STARTER
from hubspec.reports import prose
from hubspec.reports.allure.publishing import build_report
from hubspec.reports.folder import INDEX, REPORT, TRANSCRIPTS, earlier_runs
from hubspec.results import Run
from hubspec.results.record import exit_code, read_run
from hubspec.runner.recheck import places_now, source_of
from hubspec.scene import describe
from hubspec.studio import views
from hubspec.studio.features import FeatureFolder
from hubspec.studio.misses import Search
from hubspec.studio.runs import LiveRun, ShownRun
from hubspec.studio.views import View
from hubspec.text.wording import count

_RUNS_LISTED = 30


class Results:
    def __init__(self, project: Project, features: FeatureFolder, profile: str | None) -> None:
        self._project, self._features = project, features
        self._runs: dict[str, ShownRun] = {}
        self._starting, self._reporting = threading.Lock(), threading.Lock()
        self._search = Search(project.root)
        self._usual = profile or Options.for_command(project).profile
        self._profile = self._usual
        self._latest: ShownRun | None = None
        # Work goes on where it stopped, and not on the practice hub, where everything is green.
        last_run = 0.0
        for folder, run in islice(self._earlier(), 1):
            last_run = run.started
            self._latest = self._keep(ShownRun(_name_of(run), folder, {}))
            if not profile and run.profile in self._profiles():
                self._profile = run.profile
        if not profile and self._about_profile(self._profile).get("is_practice"):
            self._profile = self._newest_own_profile(since=last_run) or self._profile

    @property
    def actions(self) -> list[Callable[..., object]]:
        running = (
            self.choose_profile,
            self.samples,
            self.run,
            self.run_mine,
            self.recheck,
            self.progress,
            self.stop,
        )
        return [*running, self.earlier, self.reopen, self.changes, self.misses, self.stop_search, self.report]

    def overview(self) -> View:
        latest = self._latest
        return {
            "profiles": list(map(self._about_profile, self._profiles())),
            "profile": self._profile,
            "latest": latest and {"id": latest.id, "is_running": latest.is_running},
        }

    def choose_profile(self, profile: str) -> None:
        """A page that is loaded from now on starts with it."""
        self._profile = self._known(profile)

    def run(self, name: str, profile: str, line: int = 0) -> View:
        """A file or the scenario that `line` is part of, or a folder, or with "" everything."""
        files = [
            each for each in self._features.names() if PurePosixPath(name) in PurePosixPath(each).parents
        ]
        if files:
            place, name = f"features/{name}", f"The folder {name}" if name else "Everything"
        else:
            files = [self._features.read(name).name]
            place = f"features/{name}:{line}" if line > 0 else f"features/{name}"
        self.choose_profile(profile)
        return self._start(name, ["-D", f"profile={profile}", place], files)

    def samples(self) -> list[str]:
        """The features that came with the project, and have not been changed."""
        documents = self._features.documents()
        return [each.name for each in documents if is_sample(f"features/{each.name}", each.text)]

    def run_mine(self, profile: str) -> View:
        """Everything but the samples."""
        samples = self.samples()
        if not (files := [name for name in self._features.names() if name not in samples]):
            raise BadInput("There are only samples so far.")
        self.choose_profile(profile)
        places = (f"features/{name}" for name in files)
        return self._start("My own features", ["-D", f"profile={profile}", *places], files)

    def recheck(self, run: str) -> View:
        """That run's scenarios, as they are written now, on the conversations that they had."""
        shown = self._run(run)
        return self._start(shown.name, *self._again(shown))

    def misses(self, run: str) -> View:
        """The faults in that run's conversations that its scenarios, as they are written now, let through."""
        arguments, files = self._again(self._run(run))
        return {"texts": self._texts(files)} | self._search.run(arguments)

    def stop_search(self) -> None:
        self._search.stop()

    def changes(self, run: str) -> View | None:
        """Since the last run before it that had its profile and any of its scenarios."""
        folder, record = self._run(run).record()
        for earlier_folder, earlier in self._earlier():
            if earlier.started < record.started and earlier.profile == record.profile:
                comparison = compare(earlier, record)
                if any(each.before and each.after for each in comparison.changes):
                    return views.of_comparison(comparison, earlier_folder, folder)
        return None

    def progress(self, run: str, after: int) -> View:
        return self._run(run).progress(after)

    def stop(self, run: str) -> None:
        self._run(run).stop()

    def earlier(self) -> list[View]:
        """The newest first."""
        return [self._about_run(folder, run) for folder, run in self._earlier()]

    def reopen(self, run: str) -> View:
        return self._run(run).handle

    def report(self, run: str) -> View:
        """The run's Allure report or, where Allure cannot be had, its transcripts and the reason."""
        folder, _ = self._run(run).record()
        facts = {"folder": self._project.show(folder), "file": f"hubspec-{folder.name}.zip"}
        try:
            with self._reporting:
                build_report([folder], self._project)
        except Broken as error:
            return facts | {"page": INDEX, "why": error.message}
        return facts | {"page": REPORT, "why": ""}

    def pages(self, run: str) -> dict[str, Path]:
        """All that is served of a run's folder."""
        if (folder := self._run(run).folder) is None:
            return {}
        found = [*folder.glob(REPORT), *folder.glob(f"{TRANSCRIPTS}/*.html")]
        inside = (each for each in found if each.resolve().is_relative_to(folder.resolve()))
        return {each.relative_to(folder).as_posix(): each for each in inside}

    def zipped(self, run: str) -> bytes:
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            for name, path in self.pages(run).items():
                archive.write(path, name)
        return content.getvalue()

    def close(self) -> None:
        self._search.stop()
        for run in self._runs.values():
            run.close()

    def _again(self, shown: ShownRun) -> tuple[list[str], list[str]]:
        """The arguments that select its scenarios and conversations, and the files that they are in."""
        folder, record = shown.record()
        files = [name for name in _files_of(record) if name in self._features.names()]
        places = [place for name in files for place in places_now(record, f"features/{name}", self._project)]
        if not places:
            raise BadInput("The feature files of this run are no longer there.")
        options = [f"profile={self._known(record.profile)}", f"recheck={source_of(record) or folder}"]
        options += [each for each in record.rerun_options if each.startswith("trials=")]
        return [*(word for each in options for word in ("-D", each)), *places], files

    def _texts(self, files: Sequence[str]) -> dict[str, str]:
        texts = {}
        for file in files:
            with contextlib.suppress(BadInput):  # the run says what is wrong with it
                texts[file] = self._features.read(file).text
        return texts

    def _start(self, name: str, arguments: Sequence[str], files: Sequence[str]) -> View:
        with self._starting:
            if self._latest and self._latest.is_running:
                raise BadInput("A run is still going.", cure="Wait for it, or stop it.")
            self._latest = self._keep(LiveRun(self._project, name, arguments, self._texts(files)))
            return self._latest.handle

    def _keep(self, run: ShownRun) -> ShownRun:
        self._runs[run.id] = run
        return run

    def _run(self, run: str) -> ShownRun:
        if run not in self._runs:
            raise BadInput("The studio does not know this run.")
        return self._runs[run]

    def _earlier(self) -> Iterator[tuple[Path, Run]]:
        for folder in earlier_runs(self._project)[:_RUNS_LISTED]:
            with contextlib.suppress(BadInput):  # one damaged record does not hide the others
                yield folder, read_run(folder)

    def _about_run(self, folder: Path, run: Run) -> View:
        known = (each for each in list(self._runs.values()) if each.folder == folder)
        shown = next(known, None) or self._keep(ShownRun(_name_of(run), folder, {}))
        return {
            "id": shown.id,
            "name": shown.name,
            "started": run.started,
            "profile": run.profile,
            "is_recheck": bool(source_of(run)),
            "passed": exit_code(run) == 0,
            "counts": prose.counts_line(run),
        }

    def _profiles(self) -> list[str]:
        """Those that ship with hubspec are for other people's systems, so they are not offered."""
        own = sorted(path.stem for path in (self._project.root / "profiles").glob("*.toml"))
        return list(dict.fromkeys([self._usual, *own, self._profile]))

    def _newest_own_profile(self, since: float) -> str | None:
        paths = (each for each in (self._project.root / "profiles").glob("*.toml") if each.is_file())
        own = (each for each in paths if not (STARTER / "profiles" / each.name).exists())
        saved, name = max(((each.stat().st_mtime, each.stem) for each in own), default=(0, None))
        return name if saved > since else None

    def _known(self, profile: str) -> str:
        if profile not in (self._usual, *profile_names(self._project)):
            raise BadInput(f'There is no profile "{profile}".')
        return profile

    def _about_profile(self, name: str) -> View:
        try:
            about = describe(profile := load_profile(name, self._project), self._project)
        except HubspecError as error:
            return {"name": name, "target": "cannot be used yet", "about": "", "fault": error}
        view = {"name": name, "is_practice": "hubspec serve" in " ".join(profile.target.launch)}
        return view | {"target": about.target, "about": f"Model: {about.model}", "fault": None}


def _files_of(run: Run) -> list[str]:
    return list(dict.fromkeys(each.scenario.file.removeprefix("features/") for each in run.scenarios))


def _name_of(run: Run) -> str:
    files = _files_of(run)
    return files[0] if len(files) == 1 else count(len(files), "feature")
