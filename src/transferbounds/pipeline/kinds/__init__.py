"""A folder to a subject. Its `specs` name its kinds, and import no torch."""
