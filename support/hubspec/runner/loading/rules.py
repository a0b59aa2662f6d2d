"""Finding the `@always` rules that apply to a run, whether or not they are selected."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from hubspec.errors import BadInput
from hubspec.profiles import Project
from hubspec.text.decoding import read_text


def files_with_rules(features: Iterable[Path], project: Project) -> Iterator[Path]:
    """In the folders of these features, and in those above them within the project."""
    root, folders = project.root.resolve(), set[Path]()
    for path in map(Path.resolve, features):
        folders.update([path.parent], (each for each in path.parents if each.is_relative_to(root)))
    for path in (path for folder in sorted(folders) for path in sorted(folder.glob("*.feature"))):
        with suppress(BadInput):  # a run of that file says why it cannot be read
            if "@always" in read_text(path):
                yield path
