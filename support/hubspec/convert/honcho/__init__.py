"""Honcho's "unified" tests."""
