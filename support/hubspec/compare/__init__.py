"""Runs side by side.

comparison   `hubspec compare`: what is better or worse in the second of two runs
views        a comparison as text, Markdown and a page
matrix       `hubspec matrix`: one suite under several profiles and discussion budgets
"""
