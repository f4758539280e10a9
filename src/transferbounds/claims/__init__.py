"""General checks that turn a study's tables into verdicts."""
