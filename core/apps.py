from django.apps import AppConfig


class CoreConfig(AppConfig):
    name = "core"
    verbose_name = "People"  # As Django's admin heads its list.
