"""What the learners with a ridge head for each task have in common. It needs only numpy."""
