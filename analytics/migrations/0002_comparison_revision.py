from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("analytics", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="comparison",
            name="built_revision",
            field=models.BigIntegerField(
                default=0, help_text="The learner’s revision at which the data for this row was read."
            ),
        ),
    ]
