import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0015_shorten_undo_records_of_notes"),
    ]

    operations = [
        migrations.AddField(
            model_name="parameterset",
            name="last_import",
            field=models.ForeignKey(
                help_text="The latest import whose history the weights were fitted on.",
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="core.import",
            ),
        ),
        migrations.AddField(
            model_name="preset",
            name="ignore_reviews_before",
            field=models.DateField(
                blank=True,
                help_text="Cards that were first studied before this day train no model.",
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="user",
            name="weights_chosen_by_hand",
            field=models.BooleanField(
                default=False, help_text="No fit replaces the active weights until the user ends this choice."
            ),
        ),
    ]
