"""Can the suite fail? Its scenarios run under one deliberate fault at a time, to see which notices which.

faults     what can be broken, and how a profile says so
runs       the real behave, several at once
catches    whether a result under a fault is a catch, and the table of all such results
guessing   which pairs of fault and scenario to try first
search     the order of the work; `mutate` is the way in
views      the table as text and as JSON
"""
