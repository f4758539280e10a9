"""Runs many jobs: connects the plan to Snakemake's rules, and publishes the results."""
