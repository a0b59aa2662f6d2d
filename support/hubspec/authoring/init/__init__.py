"""`hubspec init`: a new project that passes at once.

starters   the files of a project for each kind of target
tooling    editor settings, and how CI is to install hubspec
templates/ the text of those files
"""

from hubspec.authoring.init.starters import KINDS, create

__all__ = ["KINDS", "create"]
