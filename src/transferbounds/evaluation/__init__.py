"""What can be certified: the protocols, scoring, encoders and learners."""
