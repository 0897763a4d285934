"""The views for logging in, user settings, user management, jobs, media and the API reference."""
