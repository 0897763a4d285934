import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("core", "0021_teachers"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Copy",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "version",
                    models.PositiveIntegerField(
                        default=0, help_text="The pupil has all changes up to this one."
                    ),
                ),
                (
                    "unreleased",
                    models.JSONField(default=list, help_text="The origins of the decks that were held back."),
                ),
                ("next_release_ms", models.BigIntegerField(null=True)),
                (
                    "restores_deleted",
                    models.BooleanField(
                        default=False, help_text="The pupil has asked for the cards that they deleted."
                    ),
                ),
                (
                    "decks",
                    models.JSONField(
                        default=dict,
                        help_text="By origin: the id of the pupil’s deck, and the `SharedDeck` that it got.",
                    ),
                ),
                (
                    "renamed_files",
                    models.JSONField(default=dict, help_text="Where the pupil has another file of the name."),
                ),
                ("new_per_day", models.PositiveIntegerField(null=True)),
                (
                    "exam",
                    models.JSONField(
                        help_text="The day and goal of the plan that the pupil was given.", null=True
                    ),
                ),
                (
                    "pupil",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SharedCard",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "key",
                    models.TextField(
                        help_text="The original name of its template, or the ordinal of its cloze."
                    ),
                ),
                ("ord", models.PositiveSmallIntegerField()),
                ("deck_origin", models.BigIntegerField()),
                ("is_removed", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="ClassAccount",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "password_seed",
                    models.CharField(
                        blank=True,
                        help_text="The printed password is derived from it and the secret key.",
                        max_length=32,
                    ),
                ),
                ("seeded_at", models.DateTimeField(null=True)),
                (
                    "hash_digest",
                    models.CharField(
                        blank=True,
                        help_text="Shows whether the account still has the printed password.",
                        max_length=64,
                    ),
                ),
                (
                    "group",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="core.group"
                    ),
                ),
                (
                    "user",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ClassCode",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("code", models.CharField(max_length=8, unique=True)),
                (
                    "invitation",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="core.invitation"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="StoredProgress",
            fields=[
                (
                    "copy",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="progress",
                        serialize=False,
                        to="classes.copy",
                    ),
                ),
                (
                    "basis",
                    models.CharField(
                        help_text="The figures are current while this stays the same.", max_length=100
                    ),
                ),
                ("counted_ms", models.BigIntegerField()),
                ("figures", models.JSONField()),
                (
                    "answers_by_card",
                    models.BinaryField(help_text="Little-endian int64: shared card, answers, forgotten."),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Share",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "version",
                    models.PositiveIntegerField(
                        default=0, help_text="Publishing raises it, and so does a change of the settings."
                    ),
                ),
                ("published_ms", models.BigIntegerField(default=0)),
                (
                    "read_revision",
                    models.BigIntegerField(
                        default=0, help_text="The teacher’s revision at which the deck was last read."
                    ),
                ),
                (
                    "deck_tree",
                    models.JSONField(default=list, help_text="A `SharedDeck` for each deck, parents first."),
                ),
                (
                    "missing_files",
                    models.JSONField(default=list, help_text="Media that notes name and the teacher lacked."),
                ),
                ("new_per_day", models.PositiveIntegerField(null=True)),
                ("exam_day", models.IntegerField(null=True)),
                ("exam_goal", models.FloatField(default=0.9)),
                (
                    "releases",
                    models.JSONField(
                        default=dict, help_text="The day of release, by the origin of a subdeck."
                    ),
                ),
                (
                    "deck",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="core.deck",
                    ),
                ),
                (
                    "group",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="core.group",
                    ),
                ),
                (
                    "teacher",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="copy",
            name="share",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="copies",
                to="classes.share",
            ),
        ),
        migrations.CreateModel(
            name="Mistake",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text", models.TextField()),
                (
                    "version",
                    models.PositiveIntegerField(
                        help_text="The version of the shared note that the pupil had."
                    ),
                ),
                ("created_ms", models.BigIntegerField()),
                ("is_done", models.BooleanField(default=False)),
                (
                    "pupil",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "share",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="classes.share"
                    ),
                ),
                (
                    "card",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="classes.sharedcard"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="CardLink",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "version",
                    models.PositiveIntegerField(
                        help_text="The version of the shared note that the card got."
                    ),
                ),
                (
                    "deck_origin",
                    models.BigIntegerField(help_text="The teacher’s deck in which the card was then."),
                ),
                (
                    "is_withdrawn",
                    models.BooleanField(
                        default=False,
                        help_text="The teacher removed the card or held it back. The pupil did not delete it.",
                    ),
                ),
                (
                    "card",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="class_links",
                        to="core.card",
                    ),
                ),
                (
                    "copy",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="links",
                        to="classes.copy",
                    ),
                ),
                (
                    "shared_card",
                    models.ForeignKey(
                        db_constraint=False,
                        db_index=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="classes.sharedcard",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SharedFile",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "version",
                    models.PositiveIntegerField(
                        help_text="The share’s version at which the row last changed."
                    ),
                ),
                ("name", models.TextField()),
                ("digest", models.CharField(max_length=64)),
                ("size", models.BigIntegerField()),
                (
                    "share",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="classes.share",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SharedNote",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "version",
                    models.PositiveIntegerField(
                        help_text="The share’s version at which the row last changed."
                    ),
                ),
                ("guid", models.TextField()),
                ("type_origin", models.BigIntegerField()),
                (
                    "teacher_revision",
                    models.BigIntegerField(help_text="Orders the texts that come through two classes."),
                ),
                ("created_ms", models.BigIntegerField()),
                ("modified_ms", models.BigIntegerField()),
                ("is_removed", models.BooleanField(default=False)),
                (
                    "relearn_version",
                    models.PositiveIntegerField(
                        default=0,
                        help_text="The latest version at which the teacher marked the note “learn again”.",
                    ),
                ),
                ("fields", models.JSONField()),
                ("tags", models.TextField(blank=True)),
                ("folded_text", models.TextField(blank=True)),
                ("folded_tags", models.TextField(blank=True)),
                ("sort_text", models.TextField(blank=True)),
                ("first_field_hash", models.BigIntegerField()),
                ("last_imported", models.JSONField()),
                (
                    "share",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="classes.share",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="sharedcard",
            name="note",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="cards",
                to="classes.sharednote",
            ),
        ),
        migrations.CreateModel(
            name="FieldConflict",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.TextField(help_text="The original name of the field.")),
                ("is_field_removed", models.BooleanField(default=False)),
                (
                    "text",
                    models.TextField(
                        blank=True,
                        help_text="The text that is not in the note: the teacher’s, or that of a removed field.",
                    ),
                ),
                (
                    "note",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="core.note",
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "shared_note",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="classes.sharednote",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SharedNoteType",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "version",
                    models.PositiveIntegerField(
                        help_text="The share’s version at which the row last changed."
                    ),
                ),
                ("origin", models.BigIntegerField()),
                (
                    "teacher_revision",
                    models.BigIntegerField(help_text="Orders the designs that come through two classes."),
                ),
                ("source_id", models.BigIntegerField()),
                ("modified_ms", models.BigIntegerField()),
                ("design", models.JSONField()),
                (
                    "share",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="classes.share",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="ReceivedNoteType",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("origin", models.BigIntegerField()),
                ("teacher_revision", models.BigIntegerField()),
                ("design", models.JSONField()),
                (
                    "note_type",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="core.notetype"
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("owner", "origin", "note_type"), name="received_type_once"
                    )
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="share",
            constraint=models.UniqueConstraint(fields=("group", "deck"), name="share_once"),
        ),
        migrations.AddConstraint(
            model_name="copy",
            constraint=models.UniqueConstraint(fields=("share", "pupil"), name="copy_once"),
        ),
        migrations.AddConstraint(
            model_name="cardlink",
            constraint=models.UniqueConstraint(fields=("copy", "shared_card"), name="card_link_once"),
        ),
        migrations.AddIndex(
            model_name="sharedfile",
            index=models.Index(fields=["share", "version"], name="shared_file_version"),
        ),
        migrations.AddConstraint(
            model_name="sharedfile",
            constraint=models.UniqueConstraint(fields=("share", "name"), name="shared_file_once"),
        ),
        migrations.AddIndex(
            model_name="sharednote",
            index=models.Index(fields=["share", "version"], name="shared_note_version"),
        ),
        migrations.AddConstraint(
            model_name="sharednote",
            constraint=models.UniqueConstraint(fields=("share", "guid"), name="shared_note_once"),
        ),
        migrations.AddConstraint(
            model_name="sharedcard",
            constraint=models.UniqueConstraint(fields=("note", "key"), name="shared_card_once"),
        ),
        migrations.AddIndex(
            model_name="fieldconflict",
            index=models.Index(fields=["owner"], name="conflict_owner"),
        ),
        migrations.AddIndex(
            model_name="fieldconflict",
            index=models.Index(fields=["note"], name="conflict_note"),
        ),
        migrations.AddConstraint(
            model_name="fieldconflict",
            constraint=models.UniqueConstraint(
                condition=models.Q(("is_field_removed", False)), fields=("note", "key"), name="conflict_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="sharednotetype",
            constraint=models.UniqueConstraint(fields=("share", "origin"), name="shared_type_once"),
        ),
    ]
