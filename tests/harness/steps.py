"""An example of the phrase book, as the vocabulary takes it."""

from textwrap import dedent

from hubspec.vocabulary import StepText


def as_step(example, ending=""):
    line, _, block = example.partition("\n")
    text, block = line.split(" ", 1)[1] + ending, dedent(block).strip()
    if block.startswith("|"):
        rows = [[cell.strip() for cell in row.strip("|").split("|")] for row in block.splitlines()]
        return StepText(text, table=rows)
    return StepText(text, block.strip('"').strip() or None)
