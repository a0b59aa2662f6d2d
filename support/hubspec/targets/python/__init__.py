"""A function of the project as a target. `host` runs it in a process of its own, and `driver` asks that."""
