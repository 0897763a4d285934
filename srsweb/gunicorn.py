"""Defaults for `gunicorn -c python:srsweb.gunicorn`. Its own flags override them."""

import os

# Each thread holds a connection. With this many, the workers still fit into PostgreSQL's default of 100.
_MOST_PROCESSES = 16

wsgi_app = "srsweb.wsgi"
workers = int(os.environ.get("WEB_CONCURRENCY") or min(os.cpu_count() or 1, _MOST_PROCESSES))
threads = 4  # With threads, a long upload or download is not taken for a hung process.
limit_request_line = 0  # Searches travel in the URL, and have a limit of their own.
control_socket_disable = True  # It would be made in the home folder, which a service may not have.
