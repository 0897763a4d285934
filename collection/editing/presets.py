"""Creates, changes and deletes presets, which hold the study options that decks share."""

from typing import Any

from core.basics.errors import Conflict, InvalidInput
from core.collection_rules.decks import default_preset
from core.models import Card, Preset, User
from core.models.base import new_source_id
from core.text.names import distinct_names, unused_name
from core.writes.writer import Writer, writing
from scheduling.fitting.history_changes import queue_model_update
from scheduling.intervals.step_changes import keeping_places_in_steps
from scheduling.retention.policy import check_retention

OPTIONS = (
    *("name", "new_per_day", "reviews_per_day", "learn_steps_s", "relearn_steps_s", "desired_retention"),
    *("max_interval_days", "easy_days", "leech_threshold", "leech_suspends"),
    *("new_gathering", "new_sorting", "new_mix", "day_learning_mix", "review_order"),
    *("new_in_random_position", "bury_new", "bury_reviews", "bury_day_learning"),
    *("autoplay", "replay_question", "show_timer", "answer_cap_s", "ignore_reviews_before"),
)
MAX_STEPS, MAX_STEP_S = 20, 365 * 86_400


def labelled_presets(user: User) -> list[tuple[Preset, str]]:
    """Return the presets in order of name, each with a label. Imported presets may have equal names."""
    presets = list(Preset.objects.owned_by(user).order_by("name", "pk"))
    return list(zip(presets, distinct_names([preset.name for preset in presets]), strict=True))


def create_preset(user: User, like: Preset | None = None, **options: Any) -> Preset:
    with writing(user) as writer:
        preset = Preset.objects.get(pk=like.pk) if like else Preset(owner=user)
        preset.pk, preset.source_id, preset.imported_by = None, new_source_id(), None
        return _save(writer, preset, options)


def change_preset(user: User, preset_id: int, **options: Any) -> Preset:
    """Update a preset. The options apply from each card's next answer, so no due date changes."""
    with writing(user) as writer:
        return _save(writer, Preset.objects.owned_by(user).get(pk=preset_id), options)


def set_retention_of_presets(user: User, retention: float | None) -> None:
    with writing(user) as writer:
        for preset in Preset.objects.owned_by(user):
            _save(writer, preset, {"desired_retention": retention})


def delete_preset(user: User, preset_id: int) -> None:
    """Delete a preset that no deck uses. A deleted deck that used it gets the Default preset."""
    with writing(user) as writer:
        preset = Preset.objects.owned_by(user).get(pk=preset_id)
        if deck := preset.decks.live().first():
            raise Conflict(f"This preset is used by the deck “{deck}”.")
        if deck := preset.decks.first():
            if (default := default_preset(writer)) == preset:
                raise Conflict(
                    f"This preset is used by the deleted deck “{deck}”, which can still be restored."
                )
            writer.update(preset.decks.all(), preset=default)
        writer.delete(Preset.objects.filter(pk=preset.pk))


def _save(writer: Writer, preset: Preset, options: dict[str, Any]) -> Preset:
    """Validate and save the options that differ from the preset's current values.

    Unchanged options are not validated, because an import may have stored values outside the allowed ranges.
    """
    changes = {name: value for name, value in options.items() if value != getattr(preset, name)}
    for name in ("learn_steps_s", "relearn_steps_s"):
        steps = changes.get(name, [])
        if len(steps) > MAX_STEPS or not all(1 <= step <= MAX_STEP_S for step in steps):
            raise InvalidInput(name, f"Enter at most {MAX_STEPS} steps, each from one second to a year.")
    if "easy_days" in changes and (
        len(week := changes["easy_days"]) != 7 or not all(0 <= day <= 1 for day in week)
    ):
        raise InvalidInput("easy_days", "Give seven numbers from 0 to 1, Monday first.")
    if not 1 <= changes.get("max_interval_days", 1) <= 36_500:
        raise InvalidInput("max_interval_days", "The longest interval must be from 1 to 36,500 days.")
    if not 1 <= changes.get("answer_cap_s", 1) <= 7200:
        raise InvalidInput("answer_cap_s", "An answer can count for 1 to 7,200 seconds.")
    if changes.get("desired_retention") is not None:
        check_retention("desired_retention", changes["desired_retention"])
    vars(preset).update(changes)
    if preset.pk is None or "name" in changes:
        others = Preset.objects.owned_by(writer.user).exclude(pk=preset.pk)
        preset.name = unused_name(preset.name, others.values_list("name", flat=True))
    if preset.pk is None:
        return writer.create(preset)
    with keeping_places_in_steps(writer, Card.objects.filter(deck__preset=preset)):
        writer.save(preset, changes)
    if "ignore_reviews_before" in changes:
        queue_model_update(writer.user)
    return preset
