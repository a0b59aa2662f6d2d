"""Text as people type and save it: decoding, comparing, near misses and size limits."""
