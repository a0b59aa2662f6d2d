"""Gherkin acceptance tests for chat agents and multi-agent hubs."""
