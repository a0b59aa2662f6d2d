"""A check is a query (`queries`, `subjects`) and a PyHamcrest matcher. `verifying` gives its outcome."""
