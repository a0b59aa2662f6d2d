"""From feature files to the cases of a run: forgiving about how a file was saved, strict about what it tests.

    load_suite     the selected cases, or one error that lists every problem
    inspect_files  the same problems as findings, for files on disk
    inspect_text   and for text that has not been saved

A file passes through `parsing` (its sections), `outlines` (one draft for each scenario or row), `selecting`,
`binding` (what each step means) and `behave_model` (the objects that hooks and formatters see).
"""

from hubspec.runner.loading.cases import Case, PlannedStep, RowGroup, Suite
from hubspec.runner.loading.findings import Finding
from hubspec.runner.loading.loader import Inspection, inspect_files, inspect_text, load_suite

__all__ = [
    "Case",
    "Finding",
    "Inspection",
    "PlannedStep",
    "RowGroup",
    "Suite",
    "inspect_files",
    "inspect_text",
    "load_suite",
]
