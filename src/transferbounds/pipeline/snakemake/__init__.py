"""Runs many jobs: Snakemake's wiring, publishing, and what lies in `results/`."""
