"""Files whose names are not known beforehand. In a name, `*` stands for anything, folders too."""

from collections.abc import Sequence

from hubspec.checks.amounts import Amount
from hubspec.checks.subjects import Subject
from hubspec.profiles import Need
from hubspec.scene import Scene
from hubspec.scene.deliveries import Deliveries
from hubspec.vocabulary import parameter, subject, then, when
from hubspec.vocabulary.parameters import PARAMETERS, QUOTE

PROPOSALS = [Need.WORKSPACE]
ON_DISK = [Need.WORKSPACE, Need.SHARED_DISK]

parameter("to_path", rf"(?: to {QUOTE})?", lambda words, quotes: next(iter(quotes.items(words)), None))
parameter(
    "besides",
    f"(?: besides (?:{PARAMETERS['list'].regexp}))?",
    lambda words, quotes: quotes.items(words[len(" besides ") :]),
)


@when("I approve {amount} file change(s){to_path}", needs=PROPOSALS)
def approve_some(scene: Scene, amount: Amount, path: str | None) -> None:
    """Once the target has settled, all whose path contains this. It fails unless there are that many.

    When I approve at least 1 file change to "findings.md"
    """
    scene.part(Deliveries).approve(amount, path)


@when("I approve any file changes{to_path}", needs=PROPOSALS)
def approve_any(scene: Scene, path: str | None) -> None:
    """Likewise, but there may be none, as on a hub that approves some by itself. Check the file afterwards.

    When I approve any file changes to "findings.md"
    """
    scene.part(Deliveries).approve(None, path)


@then("the agents have written {amount} file(s) like {string}{besides}", needs=ON_DISK)
def has_written(scene: Scene, amount: Amount, pattern: str, besides: Sequence[str]) -> None:
    """New or changed files, without those of the names given last.

    Then the agents have written at least 2 files like "docs/*.md" besides "README.md"
    """
    scene.part(Deliveries).expect_count(amount, pattern, besides)


@subject("the first file like {or_list}", needs=ON_DISK)
def first_file(scene: Scene, patterns: Sequence[str]) -> Subject:
    """Of those that the target has written: by the order of the list, and then by name.

    Then the first file like "findings.md" or "docs/*.md" contains "main.go"
    """
    return scene.part(Deliveries).first(patterns)
