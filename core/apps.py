from django.apps import AppConfig


class CoreConfig(AppConfig):
    name = "core"
    verbose_name = "People"  # Django's admin shows this as the heading of the app's models.
