"""The networks that read one card at a time, and are adapted to each learner."""
