"""`-D recheck=RUN`: the conversations of an earlier run, by the scenario that had them."""

from pathlib import Path

from hubspec.conversation import Transcript
from hubspec.errors import Broken
from hubspec.gherkin.outlines import draft_cases
from hubspec.gherkin.parsing import parse
from hubspec.gherkin.syntax import FeatureFile
from hubspec.profiles import Project
from hubspec.results import Outcome, Run
from hubspec.results.record import read_run, read_transcripts, run_folder
from hubspec.runner.behave.steps import words_of
from hubspec.runner.cases import Case
from hubspec.secrets import mask
from hubspec.text.decoding import read_text
from hubspec.text.wording import count

_CURE = "Run it against the target first."


class EarlierRun:
    def __init__(self, folder: Path) -> None:
        self.folder = run_folder(folder).resolve()  # reports/latest is about to mean this run
        self.run = read_run(self.folder)
        self._results = {result.scenario.id: result for result in self.run.scenarios}
        self._rows = {result.scenario.slot: result for result in self.run.scenarios if result.scenario.slot}

    def why_skipped(self, case: Case) -> str:
        """Empty unless that run skipped it."""
        result = self._results.get(case.info.id)
        is_skipped = result is not None and result.verdict.outcome is Outcome.SKIPPED
        return result.verdict.reason if result and is_skipped and not case.conversations else ""

    def recording(self, case: Case, trial: int) -> Transcript:
        """Raises Broken if the run has none that this attempt can be checked on."""
        result = self._results.get(case.info.id) or (
            case.row_group and self._results.get(case.row_group.info.id)
        )
        # A row whose expected value was edited has a new id. What it says is held to the recording anyway.
        result = result or self._rows.get(case.info.slot)
        if not result or not result.attempts:
            raise Broken(f"The run {self.run.id} has no conversation of this scenario.", cure=_CURE)
        pairs = list(zip(result.attempts, read_transcripts(self.folder, result), strict=True))
        # The rows of a group are known by their actions, since an edit moves their lines.
        words = [mask(words_of(step)) for step in case.steps if step.is_action]
        alike = (one for one, said in pairs if said.actions and _begins(words, said))
        label = next(alike, pairs[0][0]).label
        found = [transcript for attempt, transcript in pairs if attempt.label == label]
        if trial >= len(found):
            raise Broken(
                f"The run {self.run.id} has only {count(len(found), 'trial')} of this scenario.", cure=_CURE
            )
        if found[trial].turns and not found[trial].actions:
            raise Broken(
                f"The run {self.run.id} does not say which actions led to its conversations.", cure=_CURE
            )
        return found[trial]


def source_of(run: Run) -> str:
    """The folder of the run whose conversations it read. Empty if it had its own."""
    given = (each.removeprefix("recheck=") for each in run.rerun_options if each.startswith("recheck="))
    return next(given, "")


def places_now(run: Run, name: str, project: Project) -> list[str]:
    """Where edits have moved the run's scenarios of that file. If one is not found, the whole file."""
    file = FeatureFile(project.root / name, name, read_text(project.root / name).split("\n"))
    parse(file, lambda _: None)
    cases = draft_cases(file, project)
    lines = {each.id: each.line for case in cases for each in [(case.row_group or case).info]}
    ran = {each.scenario.part_of or each.scenario.id for each in run.scenarios if each.scenario.file == name}
    # A rule is in the record of any run that it was applied to.
    ran -= {case.info.id for case in cases if case.is_rule}
    return [f"{name}:{line}" for key, line in lines.items() if key in ran] if ran < lines.keys() else [name]


def _begins(words: list[str], recording: Transcript) -> bool:
    return [each.words for each in recording.actions] == words[: len(recording.actions)]
