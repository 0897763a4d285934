"""Memory models and the means to fit and score them. No Django."""
