"""What only a hub such as Neural Junkie shows: its routing, the types of its messages, and its records."""
