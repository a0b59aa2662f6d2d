"""Neural Junkie's kinds of JSON scenario.

steps        what all kinds share: actions, time limits, what is never carried over
patterns     its regular expressions, as the plainest check that means the same
workspace    the `workspace` object
chat         chat scenarios, with `metrics` for their transcript metrics
collab       collaborations, with `deliverables` for their files
implement    scenarios in which one agent edits a workspace
learning     learning scenarios
"""
