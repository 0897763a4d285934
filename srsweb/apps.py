import gc

from django.apps import AppConfig

from srsweb.log_secrets import hide_secrets_in_logs


class SrswebConfig(AppConfig):
    name = "srsweb"

    def ready(self) -> None:
        hide_secrets_in_logs()
        # Python's default of 700 makes an import spend a fifth of its time looking for cycles among its rows.
        gc.set_threshold(50_000, 20, 20)
        # Importing this module binds every shared task to srsweb's Celery app.
        import srsweb.celery  # noqa: F401
