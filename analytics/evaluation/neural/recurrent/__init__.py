"""The networks that process each card separately and are fine-tuned to each learner."""
