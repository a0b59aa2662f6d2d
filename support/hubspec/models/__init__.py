"""Kept for programs that were written against the first release."""
