"""The settings of every kind. A spec is keyed by its values, so it holds no computation."""
