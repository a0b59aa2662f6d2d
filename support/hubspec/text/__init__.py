"""Text as people type and save it: decoding, reading, comparing, near misses and size limits."""
