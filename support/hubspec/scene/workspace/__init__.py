"""Files: the folder that the target works in, what I have open, and what it proposes and delivers."""
