"""For a step that no phrase fits, the phrase that its author may have meant."""
