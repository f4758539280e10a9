"""Turns studies into keyed jobs. Imports no torch and reads no data rows."""
