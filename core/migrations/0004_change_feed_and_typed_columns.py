"""Adds the change feed, and the columns and tables that the next migration fills."""

import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("core", "0003_rename_pulse_to_heartbeat")]

    operations = [
        migrations.CreateModel(
            name="ChangeFeed",
            fields=[
                (
                    "learner",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "uuid",
                    models.UUIDField(
                        default=uuid.uuid4, help_text="Revisions can only be compared while this is the same."
                    ),
                ),
                ("revision", models.BigIntegerField(default=0, help_text="Every write raises it.")),
                (
                    "history_revision",
                    models.BigIntegerField(
                        default=0, help_text="Past reviews were added, changed or deleted."
                    ),
                ),
                (
                    "weights_revision",
                    models.BigIntegerField(default=0, help_text="Other weights were put to use."),
                ),
                (
                    "settings_revision",
                    models.BigIntegerField(
                        default=0, help_text="The learner or an admin changed the learner's settings."
                    ),
                ),
                ("deletion_revision", models.BigIntegerField(default=0, help_text="A tombstone was added.")),
                (
                    "expired_revision",
                    models.BigIntegerField(
                        default=0, help_text="Tombstones up to this revision have been deleted."
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SiblingBurial",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("buried_until_day_before", models.IntegerField()),
                (
                    "burial_before",
                    models.SmallIntegerField(choices=[(1, "by_hand"), (2, "as_sibling")], null=True),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Tombstone",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("model", models.CharField(max_length=32)),
                ("row_id", models.BigIntegerField()),
                ("revision", models.BigIntegerField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.RemoveConstraint(
            model_name="job",
            name="job_lane",
        ),
        migrations.RemoveIndex(
            model_name="notetype",
            name="note_type_owner",
        ),
        migrations.RemoveIndex(
            model_name="preset",
            name="preset_owner",
        ),
        migrations.RemoveIndex(
            model_name="review",
            name="review_owner",
        ),
        migrations.RemoveIndex(
            model_name="review",
            name="review_undone",
        ),
        migrations.AddField(
            model_name="card",
            name="revision",
            field=models.BigIntegerField(
                db_default=0,
                editable=False,
                help_text="The owner's revision at which this row was last written.",
            ),
        ),
        migrations.AddField(
            model_name="change",
            name="left",
            field=models.PositiveIntegerField(
                default=0,
                help_text="How many rows the undo left as they were, because they had changed again.",
            ),
        ),
        migrations.AddField(
            model_name="change",
            name="made_by_import",
            field=models.OneToOneField(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="core.import"
            ),
        ),
        migrations.AddField(
            model_name="changepart",
            name="left",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="changepart",
            name="restored",
            field=models.PositiveIntegerField(help_text="Null until the part is undone.", null=True),
        ),
        migrations.AddField(
            model_name="deck",
            name="revision",
            field=models.BigIntegerField(
                db_default=0,
                editable=False,
                help_text="The owner's revision at which this row was last written.",
            ),
        ),
        migrations.AddField(
            model_name="job",
            name="holds_lane",
            field=models.BooleanField(
                default=True, help_text="False while a running job lets the others of its lane run."
            ),
        ),
        migrations.AddField(
            model_name="note",
            name="revision",
            field=models.BigIntegerField(
                db_default=0,
                editable=False,
                help_text="The owner's revision at which this row was last written.",
            ),
        ),
        migrations.AddField(
            model_name="notetype",
            name="revision",
            field=models.BigIntegerField(
                db_default=0,
                editable=False,
                help_text="The owner's revision at which this row was last written.",
            ),
        ),
        migrations.AddField(
            model_name="preset",
            name="revision",
            field=models.BigIntegerField(
                db_default=0,
                editable=False,
                help_text="The owner's revision at which this row was last written.",
            ),
        ),
        migrations.AddField(
            model_name="review",
            name="added_leech_tag",
            field=models.BooleanField(null=True),
        ),
        migrations.AddField(
            model_name="review",
            name="burial_before",
            field=models.SmallIntegerField(choices=[(1, "by_hand"), (2, "as_sibling")], null=True),
        ),
        migrations.AddField(
            model_name="review",
            name="buried_until_day_before",
            field=models.IntegerField(null=True),
        ),
        migrations.AddField(
            model_name="review",
            name="due_day_before",
            field=models.IntegerField(null=True),
        ),
        migrations.AddField(
            model_name="review",
            name="due_ms_before",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="review",
            name="from_fading",
            field=models.BooleanField(
                help_text="Whether the card was opened from the Fading page.", null=True
            ),
        ),
        migrations.AddField(
            model_name="review",
            name="initial_stability",
            field=models.FloatField(help_text="The site's setting at the time of the access.", null=True),
        ),
        migrations.AddField(
            model_name="review",
            name="interval_days_before",
            field=models.IntegerField(null=True),
        ),
        migrations.AddField(
            model_name="review",
            name="lapses_before",
            field=models.IntegerField(null=True),
        ),
        migrations.AddField(
            model_name="review",
            name="new_position_before",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="review",
            name="reps_before",
            field=models.IntegerField(null=True),
        ),
        migrations.AddField(
            model_name="review",
            name="revision",
            field=models.BigIntegerField(
                db_default=0,
                editable=False,
                help_text="The owner's revision at which this row was last written.",
            ),
        ),
        migrations.AddField(
            model_name="review",
            name="steps_left_before",
            field=models.SmallIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="review",
            name="suspended_as_leech",
            field=models.BooleanField(null=True),
        ),
        migrations.AddField(
            model_name="review",
            name="suspended_before",
            field=models.BooleanField(null=True),
        ),
        migrations.AddField(
            model_name="user",
            name="is_leaving",
            field=models.BooleanField(
                default=False,
                editable=False,
                help_text="The user deleted the account, and a job has yet to erase it.",
            ),
        ),
        migrations.AlterField(
            model_name="change",
            name="is_kept",
            field=models.BooleanField(
                default=False, help_text="The changes of plans, admins and imports never expire."
            ),
        ),
        migrations.AddIndex(
            model_name="card",
            index=models.Index(fields=["owner", "revision"], name="card_revision"),
        ),
        migrations.AddIndex(
            model_name="deck",
            index=models.Index(fields=["owner", "revision"], name="deck_revision"),
        ),
        migrations.AddIndex(
            model_name="note",
            index=models.Index(fields=["owner", "revision"], name="note_revision"),
        ),
        migrations.AddIndex(
            model_name="notetype",
            index=models.Index(fields=["owner", "revision"], name="note_type_revision"),
        ),
        migrations.AddIndex(
            model_name="preset",
            index=models.Index(fields=["owner", "revision"], name="preset_revision"),
        ),
        migrations.AddIndex(
            model_name="review",
            index=models.Index(fields=["owner", "revision"], name="review_revision"),
        ),
        migrations.AddConstraint(
            model_name="job",
            constraint=models.UniqueConstraint(
                condition=models.Q(("holds_lane", True), ("status", "running")),
                fields=("owner", "lane"),
                name="job_lane",
            ),
        ),
        migrations.AddConstraint(
            model_name="job",
            constraint=models.UniqueConstraint(
                condition=models.Q(("status", "running")), fields=("owner", "kind"), name="job_kind"
            ),
        ),
        migrations.AddField(
            model_name="siblingburial",
            name="answer",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.DO_NOTHING,
                related_name="sibling_burials",
                to="core.review",
            ),
        ),
        migrations.AddField(
            model_name="siblingburial",
            name="card",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="core.card"
            ),
        ),
        migrations.AddField(
            model_name="siblingburial",
            name="owner",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="tombstone",
            name="owner",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddIndex(
            model_name="siblingburial",
            index=models.Index(fields=["owner"], name="sibling_burial_owner"),
        ),
        migrations.AddIndex(
            model_name="tombstone",
            index=models.Index(fields=["owner", "revision"], name="tombstone_revision"),
        ),
    ]
