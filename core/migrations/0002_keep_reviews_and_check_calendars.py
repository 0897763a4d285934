import django.db.models.deletion
from django.apps.registry import Apps
from django.db import migrations, models


def ask_importers_to_check_their_calendar(apps: Apps, schema_editor: object) -> None:
    """Release 0.1.0 did not store the time zone and hour chosen in Settings or on the Import page."""
    imported = apps.get_model("core", "Review").objects.filter(owner=models.OuterRef("pk"), key=None)
    users = apps.get_model("core", "User").objects.filter(models.Exists(imported), is_simulated=False)
    users.update(calendar_needs_check=True)


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="user",
            name="calendar_needs_check",
            field=models.BooleanField(
                default=False,
                help_text="Imported history may be dated by a time zone or hour that the user did not choose.",
            ),
        ),
        migrations.AlterField(
            model_name="review",
            name="card",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="reviews",
                to="core.card",
            ),
        ),
        migrations.RunPython(ask_importers_to_check_their_calendar, migrations.RunPython.noop),
    ]
