"""Networks of sign units, and the bounds that count their patterns."""
