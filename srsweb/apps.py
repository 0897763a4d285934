from django.apps import AppConfig

from srsweb.log_secrets import hide_secrets_in_logs


class SrswebConfig(AppConfig):
    name = "srsweb"

    def ready(self) -> None:
        hide_secrets_in_logs()
        # Importing this module binds every shared task to srsweb's Celery app.
        import srsweb.celery  # noqa: F401
