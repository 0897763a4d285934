import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0009_bases_of_imported_notes"),
    ]

    operations = [
        migrations.CreateModel(
            name="Submission",
            fields=[
                (
                    "owner",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "digest",
                    models.CharField(
                        help_text="A keyed hash of the form's address and values.", max_length=64
                    ),
                ),
                ("sent_at", models.DateTimeField()),
                (
                    "location",
                    models.TextField(blank=True, help_text="Empty while the form is being handled."),
                ),
                (
                    "messages",
                    models.TextField(blank=True, help_text="The cookie with the messages that it caused."),
                ),
            ],
        ),
    ]
