from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0016_chosen_weights_and_ignored_reviews"),
    ]

    operations = [
        migrations.AddField(
            model_name="parameterset",
            name="evidence",
            field=models.JSONField(
                help_text="What limits the intervals of a fitted set: usual weights and tested gaps.",
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="user",
            name="distant_cards",
            field=models.PositiveIntegerField(
                default=0,
                editable=False,
                help_text="How many cards the upgrade from 0.1.0 offers to bring back. Null until they are counted.",
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="user",
            name="earlier_intervals",
            field=models.JSONField(
                default=dict,
                editable=False,
                help_text="A new card’s intervals before the last fit or choice of weights.",
            ),
        ),
        migrations.AddField(
            model_name="user",
            name="ignore_reviews_before",
            field=models.DateField(
                blank=True,
                help_text="Cards that were first studied before this day train no model.",
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="user",
            name="ignored_search",
            field=models.CharField(
                blank=True, help_text="Cards that match this search train no model.", max_length=1000
            ),
        ),
        migrations.AlterField(
            model_name="user",
            name="parent_limits_apply",
            field=models.BooleanField(
                default=False,
                verbose_name="the daily limits of parent decks also apply when I study one subdeck",
            ),
        ),
    ]
