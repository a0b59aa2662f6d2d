"""The judge: a model that says whether a claim holds for a text."""

from collections.abc import Iterator, Sequence
from typing import Self

from hubspec.conversation import Judgement
from hubspec.errors import Broken
from hubspec.judge import prompt
from hubspec.judge.client import ModelClient
from hubspec.judge.prompt import Line
from hubspec.profiles import Profile
from hubspec.text.wording import shorten

_VERDICTS = {"true": True, "false": False}


class Judge:
    """Threads may share it."""

    def __init__(self, profile: Profile) -> None:
        if profile.judge is None:
            raise Broken(
                f'The profile "{profile.name}" has no judge.',
                cure='Add a [judge] table to it. To skip such scenarios, put "judge" in its target.lacks.',
            )
        self.name = f"{profile.judge.model} ({profile.judge.kind})"
        self._votes = profile.judge.votes
        self._client = ModelClient("judge", profile.judge, timeout=profile.timeouts.judge)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._client.close()

    def votes(self, claim: str, text: str, conversation: Sequence[Line] = ()) -> Iterator[Judgement]:
        """Each vote as it comes. Several votes are sampled: at temperature 0 they would all be alike."""
        asked = prompt.question(claim, text, conversation)
        for _ in range(self._votes):
            answer = self._client.ask(prompt.INSTRUCTIONS, asked, prompt.SCHEMA, likeliest=self._votes == 1)
            agrees = _VERDICTS.get(str(answer.fields.get("verdict")).strip().lower())
            reason = answer.fields.get("reason") or ("A token limit cut it off." if answer.cut_off else "")
            yield Judgement(claim, text, agrees, str(reason), answer.raw)


def majority(votes: Sequence[Judgement]) -> bool | None:
    """What more than half of all votes say. A vote without a verdict helps neither side."""
    for side in (True, False):
        if 2 * sum(vote.agrees is side for vote in votes) > len(votes):
            return side
    return None


def describe(vote: Judgement) -> str:
    if vote.agrees is None:
        cause = f" ({shorten(vote.reason)})" if vote.reason and vote.reason not in vote.raw else ""
        return f"No verdict{cause}: {shorten(vote.raw, 400) or 'an empty answer'}"
    return f"{'Agrees' if vote.agrees else 'Disagrees'}: {shorten(vote.reason, 400) or 'no reason given'}"


def check_judge(profile: Profile) -> str:
    """A quick check for `doctor`: what was seen, or Broken. Two easy cases do not measure a judge."""
    cases = {"I am very sorry about the delay.": True, "The shop opens at nine.": False}
    with Judge(profile) as judge:
        for text, expected in cases.items():
            votes = list(judge.votes("apologises", text))
            if majority(votes) is not expected:
                raise Broken(
                    f"The judge {judge.name} should {'agree' if expected else 'disagree'} that "
                    f'"{text}" apologises, but does not.',
                    details=[describe(vote) for vote in votes],
                    cure="Choose a more capable model, and measure it with `hubspec judge`.",
                )
    return f"{judge.name} tells an easy true claim from a false one; `hubspec judge` measures it"
