"""Scripts: TOML files that say how to read a target's prompts, and what a scripted model answers.

`load_script` gives a checked `Script`. A `ScriptedCall` applies it to one prompt.
"""

from hubspec.standin.scripts.format import Script
from hubspec.standin.scripts.loading import load_script
from hubspec.standin.scripts.reading import ScriptedCall

__all__ = ["Script", "ScriptedCall", "load_script"]
