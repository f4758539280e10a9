"""The panels of a figure, and their layout."""
