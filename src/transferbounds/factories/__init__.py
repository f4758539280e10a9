"""Stage 1: draw tasks."""
