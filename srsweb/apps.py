from django.apps import AppConfig


class SrswebConfig(AppConfig):
    name = "srsweb"

    def ready(self) -> None:
        # Importing this module binds every shared task to srsweb's Celery app.
        import srsweb.celery  # noqa: F401
