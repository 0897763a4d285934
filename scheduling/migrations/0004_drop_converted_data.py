"""Drops what the previous migration converted. PostgreSQL cannot do both in one transaction."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("scheduling", "0003_convert_fits_and_contexts")]

    operations = [
        migrations.RemoveField(
            model_name="learnercontext",
            name="is_stale",
        ),
        migrations.RemoveField(
            model_name="learnercontext",
            name="upsets",
        ),
    ]
