"""The settings of the factories in this package."""
