from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("scheduling", "0010_drop_outdated_flag"),
    ]

    operations = [
        migrations.AddField(
            model_name="practice",
            name="limit",
            field=models.PositiveIntegerField(
                help_text="The most cards that the learner asked for.", null=True
            ),
        ),
        migrations.AddField(
            model_name="practice",
            name="order",
            field=models.CharField(default="weakest", help_text="How the cards were chosen.", max_length=16),
        ),
    ]
