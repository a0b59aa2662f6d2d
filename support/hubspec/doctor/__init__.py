"""Whether a profile is ready (`hubspec doctor`), and how a collaboration stands (`hubspec watch`)."""
