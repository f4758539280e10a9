"""The settings of this subject's kinds."""
