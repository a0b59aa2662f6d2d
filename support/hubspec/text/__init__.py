"""Text as people type and save it: decoding, comparing, near misses, secrets and size limits."""
