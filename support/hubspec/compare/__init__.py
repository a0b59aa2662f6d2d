"""Runs side by side.

comparison   `hubspec compare`: what is better or worse in the second of two runs
edits        whether a scenario's steps were edited between the runs
replies      what each run said where a scenario went differently
artifacts    how the files that scenarios saved differ
views        a comparison as text, Markdown and a page
matrix       `hubspec matrix`: one suite under several profiles and discussion budgets
"""
