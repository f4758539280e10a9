"""Certificates for any learner, computed from its errors on held-out tasks."""
