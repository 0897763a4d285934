import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0006_drop_converted_data"),
    ]

    operations = [
        migrations.AlterField(
            model_name="card",
            name="buried_until_day",
            field=models.IntegerField(
                default=0, help_text="The first day on which a buried card is shown again."
            ),
        ),
        migrations.AlterField(
            model_name="card",
            name="downscaled_ms",
            field=models.BigIntegerField(
                default=0, help_text="When a downscale cycle last lowered this reading card."
            ),
        ),
        migrations.AlterField(
            model_name="card",
            name="last_answer_ms",
            field=models.BigIntegerField(
                help_text="For a reading card, the time of its last access.", null=True
            ),
        ),
        migrations.AlterField(
            model_name="card",
            name="model_state",
            field=models.JSONField(
                help_text="The state of the models other than FSRS-6, if fitted.", null=True
            ),
        ),
        migrations.AlterField(
            model_name="card",
            name="ord",
            field=models.PositiveSmallIntegerField(
                default=0, help_text="The index of the template, or the cloze number minus one."
            ),
        ),
        migrations.AlterField(
            model_name="card",
            name="source_id",
            field=models.BigIntegerField(help_text="The card's id in imported and exported files."),
        ),
        migrations.AlterField(
            model_name="card",
            name="version",
            field=models.PositiveIntegerField(
                default=0, help_text="It rises whenever the card's schedule changes."
            ),
        ),
        migrations.AlterField(
            model_name="change",
            name="count",
            field=models.PositiveIntegerField(default=0, help_text="How many cards or notes were changed."),
        ),
        migrations.AlterField(
            model_name="change",
            name="label",
            field=models.TextField(
                blank=True, help_text="Describes the change. It is empty until the change is complete."
            ),
        ),
        migrations.AlterField(
            model_name="invitation",
            name="places",
            field=models.PositiveSmallIntegerField(help_text="How many more people may use the invitation."),
        ),
        migrations.AlterField(
            model_name="job",
            name="heartbeat_at",
            field=models.DateTimeField(
                help_text="When the job was last sent to a worker or reported progress.", null=True
            ),
        ),
        migrations.AlterField(
            model_name="parameterset",
            name="fsrs7_weights",
            field=models.JSONField(
                help_text="If these are set, cards keep a state for all three models.", null=True
            ),
        ),
        migrations.AlterField(
            model_name="parameterset",
            name="model",
            field=models.CharField(
                choices=[("fsrs-6", "FSRS-6"), ("fsrs-7", "FSRS-7"), ("context", "Context")],
                default="fsrs-6",
                help_text="The model that schedules with these weights.",
                max_length=32,
            ),
        ),
        migrations.AlterField(
            model_name="parameterset",
            name="trained_through_ms",
            field=models.BigIntegerField(
                help_text="The weights may have been fitted on reviews up to this time."
            ),
        ),
        migrations.AlterField(
            model_name="parameterset",
            name="weights",
            field=models.JSONField(help_text="The FSRS-6 weights. Every set has them."),
        ),
        migrations.AlterField(
            model_name="preset",
            name="historical_retention",
            field=models.FloatField(
                default=0.9, help_text="The retention assumed for cards imported without history."
            ),
        ),
        migrations.AlterField(
            model_name="review",
            name="interval_before_s",
            field=models.BigIntegerField(
                help_text="The interval that was scheduled, not the time that passed.", null=True
            ),
        ),
        migrations.AlterField(
            model_name="review",
            name="parameters",
            field=models.ForeignKey(
                db_index=False,
                help_text="The weights that made the prediction. Null means the FSRS-6 defaults.",
                null=True,
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="+",
                to="core.parameterset",
            ),
        ),
    ]
