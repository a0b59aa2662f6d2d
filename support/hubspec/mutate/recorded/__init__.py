"""Faults that are put into a recorded conversation, so that they work on any target and never call it.

strikes   a fault at one place of a conversation
replies   the faults in what is said
acts      the faults in tools, approvals and who answers
"""
