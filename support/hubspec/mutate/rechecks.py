"""Running each scenario's checks on its conversation, with one fault in it at a time."""

from collections import deque
from itertools import count

from hubspec.conversation import Transcript
from hubspec.errors import Broken
from hubspec.mutate.catches import CatchTable, Detection, FaultResult, Miss, detect_in_recording
from hubspec.mutate.faults import RECORDED_FAULTS, Fault
from hubspec.mutate.offers import Offers, next_action
from hubspec.mutate.recorded.strikes import Strike
from hubspec.results import Outcome
from hubspec.runner.cases import Case
from hubspec.runner.recheck import EarlierRun
from hubspec.runner.rechecker import Rechecker

MOST_PLACES = 10
"""For one fault in one conversation."""


def try_on_recordings(
    table: CatchTable, rechecker: Rechecker, earlier: EarlierRun, *, every_offer: bool
) -> None:
    """Add the results and the misses to the table. Without `every_offer`, one step a fault is enough."""
    scenarios = {each.id: each for each in table.scenarios}
    cases = (case for case in rechecker.suite.cases if (case.row_group or case).info.id in scenarios)
    clean = {case: recording for case in cases if (recording := _clean_recording(case, rechecker, earlier))}
    misses: list[tuple[Fault, Case, Strike]] = []
    for case, recording in clean.items():
        scenario = scenarios[(case.row_group or case).info.id]
        for fault in (each for each in table.faults if each.kind == "recording"):
            missed = []
            for strike in deque(RECORDED_FAULTS[fault.name].strikes(recording), MOST_PLACES):
                if result := _result(case, strike, rechecker):
                    table.add_strike(fault, scenario, result)
                    missed += [strike] if result.finding is Detection.PASSED else []
            # The end of a conversation is what its scenario is most likely about.
            if last_turn := [each for each in missed if each.turn == missed[-1].turn]:
                misses.append((fault, case, last_turn[0]))
    offers, answered, weak = Offers(rechecker, clean), set[Fault](), table.weak
    for fault, case, strike in sorted(misses, key=lambda each: each[1].info not in weak):
        offer = offers.for_strike(case, strike) if every_offer or fault not in answered else None
        answered |= {fault} if offer else set()
        table.misses.append(Miss(fault, case.info, strike.change, offer))


def _clean_recording(case: Case, rechecker: Rechecker, earlier: EarlierRun) -> Transcript | None:
    """That of its first trial on which no check fails or breaks without a fault."""
    for trial in count():
        try:
            recording = earlier.recording(case, trial)
        except Broken:  # there are no more trials
            break
        if rechecker.recheck(case, recording).outcome in (Outcome.PASSED, Outcome.SKIPPED):
            return recording
    return None


def _result(case: Case, strike: Strike, rechecker: Rechecker) -> FaultResult | None:
    """None if it got past the checks that a recording can answer, and there are others."""
    attempt = rechecker.recheck(case, strike.recording)
    if attempt.outcome is not Outcome.FAILED and strike.leaves_nothing_to_answer:
        place = next_action(case, strike)
        is_next_turn = strike.turn in (each.turn for each in strike.recording.actions)
        for answer in (each for each in case.steps[place : place + 1] if each.bound and is_next_turn):
            where = f"{answer.step.keyword} {answer.text}"
            return FaultResult(Detection.CAUGHT, where, "This step would have nothing to answer.")
    return None if attempt.outcome is Outcome.SKIPPED else detect_in_recording(attempt)
