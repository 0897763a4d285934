import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("analytics", "0003_mark_stale_comparisons"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="StoredSums",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "built_revision",
                    models.BigIntegerField(
                        default=0, help_text="The learner’s revision at which the data for this row was read."
                    ),
                ),
                ("made_day", models.IntegerField()),
                (
                    "backtests",
                    models.JSONField(help_text="The ids of the backtests whose predictions were added up."),
                ),
                ("days", models.JSONField(help_text="A list for each field of `DaySums`.")),
                (
                    "deck_recall",
                    models.JSONField(help_text="The mean recall of each deck’s studied cards, by its id."),
                ),
                (
                    "learner",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
    ]
