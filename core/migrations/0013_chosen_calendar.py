from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0012_fill_folded_usernames"),
    ]

    operations = [
        migrations.AddField(
            model_name="user",
            name="chose_rollover",
            field=models.BooleanField(default=False, editable=False),
        ),
        migrations.AddField(
            model_name="user",
            name="chose_timezone",
            field=models.BooleanField(default=False, editable=False),
        ),
    ]
