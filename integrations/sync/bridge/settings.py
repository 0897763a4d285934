"""Bridges the few settings that both sides have. All others stay in the mirror alone."""

from typing import Any, NamedTuple

from collection.formats.anki.metadata import Json
from integrations.sync.bridge import merging
from integrations.sync.bridge.context import Bridge
from integrations.sync.bridge.merging import Values, Verdict
from integrations.sync.mirror.steps import Arrival
from integrations.sync.models import Link
from integrations.sync.wire.kinds import SETTINGS_ID, Kind


class _Setting(NamedTuple):
    column: str
    default: Any  # Anki uses this value if the key is missing.
    highest: int = 1
    scale: int = 1  # Anki's value is this many times ours.


_SETTINGS = {
    "rollover": _Setting("rollover_hour", 4, highest=23),
    "collapseTime": _Setting("learn_ahead_minutes", 1200, highest=86_400, scale=60),
    "newCardsIgnoreReviewLimit": _Setting("new_ignores_review_limit", False),
    "applyAllParentLimits": _Setting("parent_limits_apply", False),
    "loadBalancerEnabled": _Setting("balances_load", True),
}


def read_settings(bridge: Bridge, arrival: Arrival) -> None:
    link, theirs = _link(bridge), _theirs(bridge.store.settings)
    found = merging.differences(link, _ours(bridge), theirs, 1, arrival)
    taken = merging.keys_to_take(found)
    # As in an import, an hour that the learner has chosen here wins against a collection that is new to us.
    if "rollover" in found and found["rollover"].verdict != Verdict.CHANGED and bridge.user.chose_rollover:
        taken.discard("rollover")
    columns = {}
    for key in taken:
        setting = _SETTINGS[key]
        columns[setting.column] = type(setting.default)(theirs[key] // setting.scale)
    bridge.writer.assign(bridge.user, **columns)
    merging.record_reading(link, _ours(bridge), theirs, 0, taken, arrival.sync_number)


def send_settings(bridge: Bridge) -> None:
    link, ours = _link(bridge), _ours(bridge)
    keys = merging.keys_to_send(link, ours, _theirs(bridge.store.settings))
    change_device_settings(bridge, {key: ours[key] for key in keys})
    merging.record_sending(link, ours, _theirs(bridge.store.settings), 0, bridge.mirror.sync_number)


def change_device_settings(bridge: Bridge, values: Json) -> None:
    bridge.store.update(Kind.SETTINGS, SETTINGS_ID, bridge.store.settings | values)
    bridge.mirror.own_settings |= dict.fromkeys(values, bridge.mirror.usn)


def _link(bridge: Bridge) -> Link:
    links = bridge.links(Kind.SETTINGS)
    return links.of_anki_id(SETTINGS_ID) or links.add(SETTINGS_ID, bridge.user.pk)


def _ours(bridge: Bridge) -> Values:
    return {
        key: type(setting.default)(getattr(bridge.user, setting.column) * setting.scale)
        for key, setting in _SETTINGS.items()
    }


def _theirs(settings: Json) -> Values:
    return {
        key: value
        if isinstance(value := settings.get(key), int) and 0 <= value <= each.highest
        else each.default
        for key, each in _SETTINGS.items()
    }
