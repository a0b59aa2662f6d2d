"""behave runs the files in this folder; this one brings in hubspec's phrases."""

import hubspec_steps  # noqa: F401
