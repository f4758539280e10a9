"""For each stage, `store(job, result, path, record)`: checks what a kind returned, and writes it.

It returns a line for the terminal, if any. A module here is in the keys of its own stage alone.
"""
