"""Scripts: TOML files that say how to read a target's prompts, and what a scripted model answers.

`load_script` gives a checked `Script`. A `ScriptedCall` applies it to one prompt, which gives a `Question`.
"""

from hubspec.standin.scripts.format import Script
from hubspec.standin.scripts.loading import load_script
from hubspec.standin.scripts.reading import Question, ScriptedCall

__all__ = ["Question", "Script", "ScriptedCall", "load_script"]
