"""`hubspec init`: a new project that passes at once.

starters   the files of a project for each kind of target; `create` is the way in
profile    its profile
editor     what VS Code needs to know the phrases
wheel      the copy of hubspec that CI installs
templates/ the text of those files
"""
