import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0007_plain_help_texts"),
        ("scheduling", "0004_drop_converted_data"),
    ]

    operations = [
        migrations.AlterField(
            model_name="backtest",
            name="fitted",
            field=models.BooleanField(
                help_text="Whether fitted weights made the predictions, or the default ones."
            ),
        ),
        migrations.AlterField(
            model_name="downscalecycle",
            name="cards",
            field=models.PositiveIntegerField(
                help_text="How many reading cards had a stability at the time."
            ),
        ),
        migrations.AlterField(
            model_name="downscalecycle",
            name="since_ms",
            field=models.BigIntegerField(
                help_text="Cards that were accessed since this time are not lowered."
            ),
        ),
        migrations.AlterField(
            model_name="fit",
            name="model",
            field=models.CharField(
                choices=[("fsrs-6", "FSRS-6"), ("fsrs-7", "FSRS-7"), ("context", "Context")],
                help_text="The model that schedules after the fit.",
                max_length=16,
            ),
        ),
        migrations.AlterField(
            model_name="forecast",
            name="basis",
            field=models.CharField(
                help_text="A hash of the inputs, which shows when the forecast is stale.", max_length=64
            ),
        ),
        migrations.AlterField(
            model_name="forecast",
            name="curves",
            field=models.JSONField(
                help_text="The cost at each retention, for each `LearnerChoice` among the decks."
            ),
        ),
        migrations.AlterField(
            model_name="learnercontext",
            name="answers",
            field=models.PositiveIntegerField(
                default=0, help_text="How many answers were added since the last rebuild."
            ),
        ),
        migrations.AlterField(
            model_name="learnercontext",
            name="last_ms",
            field=models.BigIntegerField(
                default=0, help_text="The time of the latest answer that the records include."
            ),
        ),
        migrations.AlterField(
            model_name="learnercontext",
            name="version",
            field=models.PositiveSmallIntegerField(
                default=0, help_text="The version of the binary layout of the learner’s records."
            ),
        ),
        migrations.AlterField(
            model_name="practice",
            name="card_ids",
            field=models.JSONField(help_text="The cards, in the order in which they are shown."),
        ),
        migrations.AlterField(
            model_name="practice",
            name="reschedules",
            field=models.BooleanField(help_text="Whether answers in this practice change the schedule."),
        ),
        migrations.AlterField(
            model_name="retentionchange",
            name="moves",
            field=models.ManyToManyField(
                help_text="The change that rescheduled each learner’s cards.",
                related_name="+",
                to="core.change",
            ),
        ),
        migrations.AlterField(
            model_name="retentionrule",
            name="minimum",
            field=models.FloatField(
                default=0.7, help_text="The minimum and maximum are only used in the site’s rule."
            ),
        ),
        migrations.AlterField(
            model_name="studyplan",
            name="change",
            field=models.OneToOneField(
                help_text="Undoing this change ends the plan.",
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="core.change",
            ),
        ),
        migrations.AlterField(
            model_name="studyplan",
            name="first_day",
            field=models.IntegerField(
                help_text="The first day of a holiday, or the day on which another plan was made."
            ),
        ),
        migrations.AlterField(
            model_name="studyplan",
            name="last_day",
            field=models.IntegerField(
                help_text="The last day of a holiday or backlog plan, or the day of the exam."
            ),
        ),
        migrations.AlterField(
            model_name="studyplan",
            name="minutes",
            field=models.PositiveIntegerField(
                help_text="The minutes of study a day in a backlog plan.", null=True
            ),
        ),
        migrations.AlterField(
            model_name="studyplan",
            name="new_per_day",
            field=models.PositiveIntegerField(
                default=0, help_text="How many new cards a day it takes to learn all of them before the exam."
            ),
        ),
        migrations.AlterField(
            model_name="studyplan",
            name="recall",
            field=models.FloatField(
                help_text="The recall that each card should have on the day of the exam.", null=True
            ),
        ),
    ]
