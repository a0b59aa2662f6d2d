"""What a target remembers: a memory service's facts, and a hub's learnings."""
