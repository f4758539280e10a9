"""Encoders turn columns into features."""
