"""Scripts: TOML files that say how to read a target's prompts, and what a scripted model answers.

`load_script` gives a checked `Script`. A `Reading` applies it to one prompt.
"""

from hubspec.models.scripts.format import Script
from hubspec.models.scripts.loading import load_script
from hubspec.models.scripts.reading import Reading

__all__ = ["Reading", "Script", "load_script"]
