"""What `predict` does for a new task: adapt the model, check the features, and give intervals."""
