"""Can the suite fail? Its scenarios meet one deliberate fault at a time, to see which notices which.

mutating   the order of the work; `mutate` is the way in
faults     what can be broken
catches    whether a result under a fault is a catch, and the table of all such results
recorded   faults that are put into the conversations of one run
rechecks   running a scenario's checks on each faulty conversation
offers     finding a step that would catch what got through
runs       the real behave, several at once
search     faults that need further runs, in few of them
guessing   which pairs of fault and scenario the search tries first
views      the table as text and as JSON
"""
