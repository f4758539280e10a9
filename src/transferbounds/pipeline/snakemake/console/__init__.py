"""Shows a run as a progress display and a few lines. Snakemake's own output goes to its log."""
