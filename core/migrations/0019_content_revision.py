from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0018_refit_for_limited_intervals"),
    ]

    operations = [
        migrations.AddField(
            model_name="changefeed",
            name="content_revision",
            field=models.BigIntegerField(
                default=0, help_text="A note or deck was written, or a card was added, moved or deleted."
            ),
        ),
    ]
