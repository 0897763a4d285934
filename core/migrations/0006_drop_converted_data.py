"""Drops what the previous migration converted. PostgreSQL cannot do both in one transaction."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("core", "0005_convert_undo_records_and_reviews")]

    operations = [
        migrations.RemoveField(
            model_name="historyedition",
            name="learner",
        ),
        migrations.RemoveField(
            model_name="review",
            name="before",
        ),
        migrations.DeleteModel(
            name="HistoryEdition",
        ),
        migrations.DeleteModel(
            name="ImportChange",
        ),
    ]
