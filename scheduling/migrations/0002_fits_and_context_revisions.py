"""Adds the table and the columns that the next migration fills."""

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("core", "0006_drop_converted_data"), ("scheduling", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="learnercontext",
            name="built_revision",
            field=models.BigIntegerField(
                default=0, help_text="The learner’s revision at which the last finished rebuild began."
            ),
        ),
        migrations.AddField(
            model_name="learnercontext",
            name="outdated_revision",
            field=models.BigIntegerField(
                default=0,
                help_text="The revision at which the records last failed to keep up, or a rebuild began.",
            ),
        ),
        migrations.CreateModel(
            name="Fit",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "key",
                    models.UUIDField(
                        help_text="Identifies the job, so that a job that runs again adds no row.",
                        unique=True,
                    ),
                ),
                ("started_at", models.DateTimeField(help_text="When the fit was asked for.")),
                ("finished_at", models.DateTimeField()),
                (
                    "model",
                    models.CharField(
                        choices=[("fsrs-6", "FSRS-6"), ("fsrs-7", "FSRS-7"), ("context", "Context")],
                        help_text="It schedules after the fit.",
                        max_length=16,
                    ),
                ),
                (
                    "adopted",
                    models.BooleanField(help_text="Whether the fit changed or confirmed the weights in use."),
                ),
                ("reason", models.TextField()),
                (
                    "changes",
                    models.TextField(
                        blank=True, help_text="What the new weights mean for the learner, in words."
                    ),
                ),
                ("warnings", models.JSONField(default=list)),
                (
                    "scores",
                    models.JSONField(
                        default=dict, help_text="Log losses on unseen reviews; empty if too few."
                    ),
                ),
                (
                    "since",
                    models.JSONField(
                        help_text="How the previous weights did on the reviews after them.", null=True
                    ),
                ),
                (
                    "is_outdated",
                    models.BooleanField(
                        default=False, help_text="The learner has chosen other weights since."
                    ),
                ),
                (
                    "last_import",
                    models.ForeignKey(
                        help_text="The latest import that the fit saw.",
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="core.import",
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["owner"], name="fit_owner")],
            },
        ),
    ]
