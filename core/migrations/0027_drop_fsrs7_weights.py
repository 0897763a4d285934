from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0026_weights_by_name"),
    ]

    operations = [
        migrations.RemoveField(
            model_name="parameterset",
            name="fsrs7_weights",
        ),
        migrations.AlterField(
            model_name="parameterset",
            name="weights",
            field=models.JSONField(
                help_text="Each model’s weights, under its name. A set has those of FSRS-6 alone, or of all bases."
            ),
        ),
    ]
