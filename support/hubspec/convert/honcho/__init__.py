"""Honcho's "unified" tests.

steps        the walk through a test's steps; `convert` is the way in
state        the peers, sessions and settings so far
setup        settings, sessions and scopes
messages     messages, as a step, a table or a data file
queries      what a query reads, with `assertions` for the checks on it
"""
