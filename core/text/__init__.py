"""Makes untrusted text safe to process, and converts the HTML of fields to plain text."""
