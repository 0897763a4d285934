"""Defaults for `gunicorn -c python:srsweb.gunicorn`. Its own flags override them."""

import os

wsgi_app = "srsweb.wsgi"
workers = int(os.environ.get("WEB_CONCURRENCY") or os.cpu_count() or 1)
threads = 4  # With threads, a long upload or download is not taken for a hung process.
limit_request_line = 0  # Searches travel in the URL, and have a limit of their own.
