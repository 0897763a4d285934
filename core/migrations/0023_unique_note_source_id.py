from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("core", "0022_note_source_id")]

    operations = [
        migrations.AddConstraint(
            model_name="note",
            constraint=models.UniqueConstraint(fields=("owner", "source_id"), name="note_source_id"),
        ),
    ]
