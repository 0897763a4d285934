from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("core", "0002_keep_reviews_and_check_calendars")]

    operations = [migrations.RenameModel("Pulse", "Heartbeat")]
