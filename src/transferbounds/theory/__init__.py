"""Pure formulas: no torch, no I/O."""
