"""`hubspec capture`: turn a conversation that went wrong into a scenario.

sources    where it comes from: a run, a log, a hub or pasted text
drafting   the scenario for it; `as_feature` is the way in
"""
