"""This package prepares what a browser needs to study today and tomorrow without the server."""
