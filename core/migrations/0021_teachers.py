from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0020_saved_search"),
    ]

    operations = [
        migrations.AddField(
            model_name="membership",
            name="name",
            field=models.CharField(
                blank=True, help_text="The name by which the class knows this person.", max_length=150
            ),
        ),
        migrations.AddField(
            model_name="user",
            name="may_make_classes",
            field=models.BooleanField(
                default=False, help_text="Can make classes, and accounts for their pupils. Admins always can."
            ),
        ),
        migrations.AlterField(
            model_name="membership",
            name="role",
            field=models.CharField(
                choices=[("learner", "Learner"), ("teacher", "Teacher"), ("manager", "Manager")],
                default="learner",
                max_length=16,
            ),
        ),
    ]
