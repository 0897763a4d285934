from django.apps import AppConfig


class SrswebConfig(AppConfig):
    name = "srsweb"

    def ready(self) -> None:
        import srsweb.celery  # noqa: F401  (binds every shared task to our app)
