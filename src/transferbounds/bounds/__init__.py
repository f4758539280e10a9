"""Stage 4: evaluate each bound beside its truth. Fits nothing."""
