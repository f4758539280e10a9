"""Settings of the N-way K-shot kinds."""
