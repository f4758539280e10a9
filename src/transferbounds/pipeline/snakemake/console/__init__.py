"""A run on one progress display and a few lines. Snakemake's own output goes to its log file."""
