"""Questions that one run cannot answer: what changed, which set-up is best, and whether to trust the result.

    comparison, comparison_views     two runs, scenario by scenario
    matrix                           profiles by budgets
    mutation                         whether scenarios can fail
    labelled_cases, calibration      how often a judge is right

Import the module that you need: this package imports nothing.
"""
