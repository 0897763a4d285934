"""Default settings for `gunicorn -c python:srsweb.gunicorn`. Command-line flags override them."""

import os

# Each thread holds a database connection. With this many web processes, the Celery workers still fit within
# PostgreSQL's default limit of 100 connections.
_MAX_PROCESSES = 16

wsgi_app = "srsweb.wsgi"
workers = int(os.environ.get("WEB_CONCURRENCY") or min(os.cpu_count() or 1, _MAX_PROCESSES))
threads = 4  # With threads, gunicorn does not mistake a long upload or download for a hung process.
# Zero means no limit. Searches are sent in the URL, and the search parser limits their length.
limit_request_line = 0
# gunicorn would create the control socket in the home folder, which a service account may not have.
control_socket_disable = True
