"""The code that all API endpoints share, and the endpoints for jobs and user settings."""
