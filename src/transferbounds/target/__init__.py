"""Stage 3: fit new tasks and measure."""
