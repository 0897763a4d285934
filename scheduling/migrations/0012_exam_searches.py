from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("scheduling", "0011_practice_order_and_limit"),
    ]

    operations = [
        migrations.AddField(
            model_name="studyplan",
            name="card_ids",
            field=models.JSONField(default=list, help_text="What the search found when the plan was made."),
        ),
        migrations.AddField(
            model_name="studyplan",
            name="expected_recall",
            field=models.FloatField(
                help_text="The mean recall on the day of the exam, as last simulated.", null=True
            ),
        ),
        migrations.AddField(
            model_name="studyplan",
            name="name",
            field=models.CharField(blank=True, default="", max_length=100),
        ),
        migrations.AddField(
            model_name="studyplan",
            name="search",
            field=models.TextField(blank=True, default=""),
        ),
    ]
