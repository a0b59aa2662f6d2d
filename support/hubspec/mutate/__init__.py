"""Can the suite fail? Its scenarios run under one deliberate fault at a time, to see which notices which.

    faults      what can be broken, and how a profile says so
    runs        the real behave, several at once
    evidence    what one scenario's result under a fault amounts to
    table       all that is known so far, and what is still missing
    guessing    which pairs of fault and scenario to try first
    search      the order of the work
    views       the table as text and as JSON

`mutate` in `search` is the way in.
"""
