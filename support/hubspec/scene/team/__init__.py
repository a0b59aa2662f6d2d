"""A team at work: what I ask of it, its phases, its discussion and its plan."""
