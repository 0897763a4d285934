"""The `content` model, which reads the notes. It is only scored, and never schedules."""
