"""Basic definitions that do not depend on Django: study days, user-facing errors and batching."""
