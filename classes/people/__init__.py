"""Who teaches a class, and how pupils join and leave it."""
