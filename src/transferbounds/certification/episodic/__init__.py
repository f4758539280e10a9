"""`fewshot`: from many labelled classes, a certified way to tell new ones apart."""
