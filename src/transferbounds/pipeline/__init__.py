"""Studies as Snakemake jobs: the planner, the worker, the kinds and the figures."""
