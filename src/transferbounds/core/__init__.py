"""What every layer builds on: errors, random streams, `Job`, the base of specs, artifacts."""
