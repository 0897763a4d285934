import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("core", "0023_unique_note_source_id"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Mirror",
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
                    "usn",
                    models.IntegerField(
                        default=0, help_text="Anki's update sequence number. Changes are stamped with it."
                    ),
                ),
                (
                    "modified_ms",
                    models.BigIntegerField(
                        default=0, help_text="Anki's `mod`. Devices sync if theirs differs."
                    ),
                ),
                (
                    "schema_ms",
                    models.BigIntegerField(
                        help_text="Anki's `scm`. A device with another needs a full sync."
                    ),
                ),
                (
                    "created_s",
                    models.BigIntegerField(help_text="Anki's `crt`, from which due days are counted."),
                ),
                (
                    "own_settings",
                    models.JSONField(
                        default=dict, help_text="The `usn` of each setting that the bridge changed."
                    ),
                ),
                ("media_usn", models.IntegerField(default=0)),
                (
                    "sync_number",
                    models.BigIntegerField(
                        default=0,
                        help_text="How many syncs have finished. Unlike `usn`, an upload never lowers it.",
                    ),
                ),
                ("generation", models.IntegerField(default=0)),
                (
                    "newest_generation",
                    models.IntegerField(default=0, help_text="That of the latest upload that has begun."),
                ),
                (
                    "before_upload",
                    models.JSONField(
                        help_text="What it takes to go back to the earlier generation.", null=True
                    ),
                ),
                (
                    "feed_uuid",
                    models.UUIDField(help_text="The change feed gets another when a backup is restored."),
                ),
                (
                    "bridged_revision",
                    models.BigIntegerField(
                        help_text="Changes up to this one are sent or queued. Null means that all must be compared.",
                        null=True,
                    ),
                ),
                ("bridged_day", models.IntegerField(default=0)),
                (
                    "metadata_revision",
                    models.BigIntegerField(
                        help_text="The revision at which decks, presets and note types were last sent.",
                        null=True,
                    ),
                ),
                (
                    "last_media_file",
                    models.JSONField(
                        default=list, help_text="The highest id of the files, and their number."
                    ),
                ),
                (
                    "queued_steps",
                    models.IntegerField(
                        default=0, help_text="How many steps there were, for showing progress."
                    ),
                ),
                (
                    "left_out",
                    models.JSONField(
                        default=dict, help_text="For each cause, ids of objects that only Anki has."
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Device",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=100)),
                ("digest", models.CharField(max_length=64, unique=True)),
                (
                    "login_generation",
                    models.PositiveIntegerField(help_text="The key ends when the user's is raised."),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("synced_at", models.DateTimeField(null=True)),
                (
                    "sync_number",
                    models.BigIntegerField(default=0, help_text="It has every change with a lower number."),
                ),
                (
                    "schema_ms",
                    models.BigIntegerField(help_text="The value that it was last told.", null=True),
                ),
                ("message", models.TextField(blank=True, help_text="The app shows this at its next sync.")),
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
                    "token",
                    models.ForeignKey(
                        help_text="The token that it logged in with.",
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="core.apitoken",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Entry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("generation", models.IntegerField()),
                (
                    "kind",
                    models.SmallIntegerField(
                        choices=[
                            (0, "settings"),
                            (1, "note_type"),
                            (2, "preset"),
                            (3, "deck"),
                            (4, "note"),
                            (5, "card"),
                            (6, "tag"),
                            (7, "review"),
                        ]
                    ),
                ),
                ("anki_id", models.BigIntegerField()),
                ("usn", models.IntegerField()),
                (
                    "is_grave",
                    models.BooleanField(
                        help_text="The object was deleted. Its last value stays, in case it returns."
                    ),
                ),
                (
                    "has_returned",
                    models.BooleanField(default=False, help_text="The object once had a grave."),
                ),
                ("data", models.TextField()),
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
        ),
        migrations.CreateModel(
            name="Link",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.SmallIntegerField(
                        choices=[
                            (0, "settings"),
                            (1, "note_type"),
                            (2, "preset"),
                            (3, "deck"),
                            (4, "note"),
                            (5, "card"),
                            (6, "tag"),
                            (7, "review"),
                        ]
                    ),
                ),
                ("anki_id", models.BigIntegerField()),
                ("row_id", models.BigIntegerField()),
                (
                    "since",
                    models.BigIntegerField(
                        help_text="The sync number from which both sides have the object. Null if one lacks it.",
                        null=True,
                    ),
                ),
                (
                    "deleted_in",
                    models.BigIntegerField(
                        help_text="The sync number at which it was last deleted.", null=True
                    ),
                ),
                (
                    "mod",
                    models.BigIntegerField(
                        default=0, help_text="That of the object when it was last bridged."
                    ),
                ),
                (
                    "ours",
                    models.JSONField(
                        default=dict, help_text="The values of our row when they were last bridged."
                    ),
                ),
                (
                    "theirs",
                    models.JSONField(
                        default=dict, help_text="The values of the object when it was last bridged."
                    ),
                ),
                (
                    "earlier",
                    models.JSONField(
                        default=dict,
                        help_text="For each key of `theirs`, its last changes: [sync number, value before].",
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
        ),
        migrations.CreateModel(
            name="LogBlock",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("generation", models.IntegerField()),
                (
                    "first_id",
                    models.BigIntegerField(
                        help_text="The block holds the ids from this one up to the next block's."
                    ),
                ),
                ("count", models.IntegerField()),
                ("usn", models.IntegerField(help_text="The highest of its rows.")),
                ("rows", models.BinaryField()),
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
        ),
        migrations.CreateModel(
            name="MediaEntry",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.TextField()),
                (
                    "usn",
                    models.IntegerField(help_text="Null if Anki's apps cannot take the file.", null=True),
                ),
                (
                    "sha1",
                    models.CharField(
                        blank=True, help_text="Empty if devices should not have the file.", max_length=40
                    ),
                ),
                (
                    "digest",
                    models.CharField(blank=True, help_text="Empty if the file was deleted.", max_length=64),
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
        ),
        migrations.CreateModel(
            name="Round",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "digest",
                    models.CharField(
                        help_text="Of the id that the device sends with each call.", max_length=64
                    ),
                ),
                (
                    "min_usn",
                    models.IntegerField(
                        help_text="The device lacks everything with this `usn` or a higher one."
                    ),
                ),
                ("received_bytes", models.BigIntegerField(default=0)),
                ("received_objects", models.IntegerField(default=0)),
                ("has_more_to_send", models.BooleanField(default=False)),
                ("active_at", models.DateTimeField(auto_now=True)),
                (
                    "device",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="sync.device"
                    ),
                ),
                (
                    "mirror",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="sync.mirror"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="RoundPart",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("type", models.SmallIntegerField(choices=[(0, "Graves"), (1, "Objects"), (2, "To Send")])),
                ("data", models.TextField()),
                (
                    "round",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="parts", to="sync.round"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Step",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("generation", models.IntegerField()),
                (
                    "stage",
                    models.SmallIntegerField(
                        choices=[
                            (5, "Carry Over"),
                            (10, "Read Metadata"),
                            (20, "Read Notes"),
                            (30, "Read Cards"),
                            (35, "Delete Empty Notes"),
                            (38, "Move Notes"),
                            (40, "Finish Reading"),
                            (50, "Send Metadata"),
                            (60, "Send Reviews"),
                            (70, "Send Notes"),
                            (80, "Send Cards"),
                            (90, "Send Media"),
                            (100, "Discard Generations"),
                        ]
                    ),
                ),
                ("items", models.JSONField(help_text="The ids or names that the step deals with.")),
                (
                    "arrival",
                    models.JSONField(
                        help_text="For a step that reads: the values of an `Arrival`.", null=True
                    ),
                ),
                ("log", models.BinaryField(default=b"", help_text="The log rows that came with the cards.")),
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
        ),
        migrations.AddIndex(
            model_name="device",
            index=models.Index(fields=["owner"], name="sync_device_owner"),
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(
                fields=["owner", "generation", "kind", "is_grave", "usn"], name="sync_entry_usn"
            ),
        ),
        migrations.AddConstraint(
            model_name="entry",
            constraint=models.UniqueConstraint(
                fields=("owner", "generation", "kind", "anki_id"), name="sync_entry_id"
            ),
        ),
        migrations.AddConstraint(
            model_name="link",
            constraint=models.UniqueConstraint(fields=("owner", "kind", "anki_id"), name="sync_link_anki_id"),
        ),
        migrations.AddConstraint(
            model_name="link",
            constraint=models.UniqueConstraint(fields=("owner", "kind", "row_id"), name="sync_link_row"),
        ),
        migrations.AddIndex(
            model_name="logblock",
            index=models.Index(fields=["owner", "generation", "first_id"], name="sync_log_block"),
        ),
        migrations.AddIndex(
            model_name="mediaentry",
            index=models.Index(fields=["owner", "usn"], name="sync_media_usn"),
        ),
        migrations.AddConstraint(
            model_name="mediaentry",
            constraint=models.UniqueConstraint(fields=("owner", "name"), name="sync_media_name"),
        ),
        migrations.AddIndex(
            model_name="step",
            index=models.Index(fields=["owner", "generation", "stage", "id"], name="sync_step_order"),
        ),
    ]
