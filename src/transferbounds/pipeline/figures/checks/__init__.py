"""The checks that judge claims."""
