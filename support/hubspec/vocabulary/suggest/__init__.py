"""For a step that no phrase fits: the same thing in words that do, or failing that some related steps."""
