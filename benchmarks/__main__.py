"""Measure hubspec against its speed targets. Exits with 1 unless all of them hold."""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks.processes import NotMeasured
from benchmarks.rows import ROWS, Figure, warm_up

_LINE = "{:<9} {:<34} {:>9} {:>9}  {:<5}  {}"


def main() -> int:
    names = _chosen_rows()
    held = []
    with tempfile.TemporaryDirectory(prefix="hubspec-bench-") as scratch:
        warm_up(Path(scratch))
        print(_LINE.format("Row", "Work", "Limit", "Measured", "Holds", "From"), flush=True)
        for name in names:
            for figure in ROWS[name](Path(scratch)):
                print(_line(name, figure), flush=True)
                held.append(figure.holds)
    return 0 if all(held) else 1


def _chosen_rows() -> list[str]:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"{', '.join(ROWS)}; all unless given")
    names: list[str] = parser.parse_args().rows
    if unknown := [name for name in names if name not in ROWS]:
        parser.error(f'there is no row "{unknown[0]}"; choose from {", ".join(ROWS)}')
    return names or list(ROWS)


def _line(name: str, figure: Figure) -> str:
    limit, value = f"{figure.limit:g} {figure.unit}", f"{figure.value:.3g} {figure.unit}"
    return _LINE.format(
        name, figure.work, limit, value, "yes" if figure.holds else "NO", figure.basis
    ).rstrip()


if __name__ == "__main__":
    try:
        sys.exit(main())
    except NotMeasured as error:
        sys.exit(str(error))
