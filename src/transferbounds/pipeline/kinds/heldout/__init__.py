"""Certificates from held-out tasks, for any learner."""
