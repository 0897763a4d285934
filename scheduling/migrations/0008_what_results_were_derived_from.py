import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0016_chosen_weights_and_ignored_reviews"),
        ("scheduling", "0007_clear_the_group_of_its_log_on_deletion"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="backtest",
            name="built_revision",
            field=models.BigIntegerField(
                default=0, help_text="The learner’s revision at which the data for this row was read."
            ),
        ),
        migrations.AddField(
            model_name="backtest",
            name="parameters",
            field=models.ForeignKey(
                help_text="Null means the FSRS-6 defaults.",
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="core.parameterset",
            ),
        ),
        migrations.AddField(
            model_name="fit",
            name="better_at_revision",
            field=models.BigIntegerField(
                help_text="The revision at which its weights beat those that were chosen by hand.", null=True
            ),
        ),
        migrations.AddField(
            model_name="fit",
            name="built_revision",
            field=models.BigIntegerField(
                default=0, help_text="The learner’s revision at which the data for this row was read."
            ),
        ),
        migrations.AddField(
            model_name="fit",
            name="parameters",
            field=models.ForeignKey(
                help_text="The fitted weights, even if they were not put to use. Null if they lost to the defaults.",
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="core.parameterset",
            ),
        ),
        migrations.AddField(
            model_name="forecast",
            name="built_revision",
            field=models.BigIntegerField(
                default=0, help_text="The learner’s revision at which the data for this row was read."
            ),
        ),
        migrations.AlterField(
            model_name="backtest",
            name="fitted",
            field=models.BooleanField(
                help_text="Whether the fit that made the set predicted each review from earlier ones. Otherwise the set’s own weights made the predictions."
            ),
        ),
        migrations.AlterField(
            model_name="backtest",
            name="learner",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
            ),
        ),
        migrations.AlterField(
            model_name="learnercontext",
            name="built_revision",
            field=models.BigIntegerField(
                default=0, help_text="The learner’s revision at which the data for this row was read."
            ),
        ),
    ]
