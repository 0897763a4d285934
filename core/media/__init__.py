"""Stores media files, signs their URLs, and defines the security policy of the frame that shows cards."""
