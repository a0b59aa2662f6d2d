"""`hubspec init`: a new project that passes at once.

starters   the files of a project for each kind of target; `create` is the way in
tooling    editor settings, and how CI is to install hubspec
templates/ the text of those files
"""
