"""The settings of panels and checks."""
