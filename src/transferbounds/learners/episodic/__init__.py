"""N-way K-shot learning: from many classes, how to tell new ones apart."""
