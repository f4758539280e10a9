"""N-way K-shot tasks, their learners, and bounds for new classes."""
