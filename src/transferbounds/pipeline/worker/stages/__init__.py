"""For each stage, `run(job, function, destination, record)` calls a kind and stores its result.

It first checks the result, and returns a notice for the terminal, if any. A module here is in the
keys of its own stage alone.
"""
