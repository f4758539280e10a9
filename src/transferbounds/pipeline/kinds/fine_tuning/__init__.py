"""Joint training of a shared network, the ways to fit a new task, and their controls."""
