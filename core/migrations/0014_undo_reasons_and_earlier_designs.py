import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0013_chosen_calendar"),
    ]

    operations = [
        migrations.AddField(
            model_name="change",
            name="left_message",
            field=models.TextField(
                blank=True, help_text="Says what the undo left and why. It is empty if nothing was left."
            ),
        ),
        migrations.AddField(
            model_name="changepart",
            name="left_reasons",
            field=models.JSONField(default=dict, help_text="How many rows were left for each reason."),
        ),
        migrations.AddField(
            model_name="notetype",
            name="previous_positions",
            field=models.JSONField(
                blank=True,
                help_text="Where each field and template of `replaced_by` is in this design.",
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="notetype",
            name="replaced_by",
            field=models.OneToOneField(
                blank=True,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="core.notetype",
            ),
        ),
    ]
