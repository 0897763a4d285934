from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("scheduling", "0009_convert_fits_and_chosen_weights")]

    operations = [migrations.RemoveField(model_name="fit", name="is_outdated")]
