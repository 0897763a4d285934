"""What the Settings page and the API say about a learner's sync, and the one setting that they change."""

from datetime import timedelta, timezone
from typing import NamedTuple

from core.basics.days import now_ms, to_datetime
from core.basics.errors import Conflict
from core.models import Job, User
from core.writes.writer import writing
from integrations.sync import media
from integrations.sync.bridge.context import MAX_LEFT_OUT_IDS, Bridge
from integrations.sync.bridge.settings import change_device_settings
from integrations.sync.mirror.pending import JOB_KIND, has_work, open_round
from integrations.sync.mirror.rounds import end_round
from integrations.sync.mirror.store import Store
from integrations.sync.models import Mirror

_EXAMPLES = 3


class LeftOut(NamedTuple):
    cause: str
    number: str
    examples: list[str]


def latest_job(user: User) -> Job | None:
    return Job.objects.owned_by(user).filter(kind=JOB_KIND).order_by("pk").last()


def is_busy(user: User) -> bool:
    if (mirror := Mirror.objects.filter(pk=user.pk).first()) is None:
        return False
    return has_work(user, mirror) or Job.objects.owned_by(user).unfinished().filter(kind=JOB_KIND).exists()


def uses_fsrs(mirror: Mirror) -> bool:
    return bool(Store(mirror).settings.get("fsrs"))


def turn_on_fsrs(user: User) -> None:
    with writing(user) as writer:
        if (mirror := Mirror.objects.filter(pk=user.pk).first()) is None:
            raise Conflict("Sync with Anki first.")
        if open_round(mirror).exists():
            raise Conflict("Anki is syncing just now. Try again when it has finished.")
        end_round(mirror)
        bridge = Bridge(writer, mirror)
        change_device_settings(bridge, {"fsrs": True})
        mirror.bridged_revision = None  # Every card now needs its memory state.
        bridge.save()


def other_utc_offset(user: User, mirror: Mirror) -> str | None:
    """Return the device's offset, such as "UTC+02:00", if the learner's time zone never has it."""
    minutes_west = Store(mirror).settings.get("localOffset", 0)
    if not isinstance(minutes_west, int) or abs(minutes_west) >= 24 * 60:
        return None
    now, offset = to_datetime(now_ms()), timedelta(minutes=-minutes_west)
    moments = (now - timedelta(days=days) for days in range(0, 365, 30))
    if any(moment.astimezone(user.calendar.zone).utcoffset() == offset for moment in moments):
        return None
    return str(timezone(offset))


def left_out(user: User, mirror: Mirror) -> list[LeftOut]:
    """List what only Anki has, and the files that only this site has."""
    found = [
        LeftOut(
            cause,
            f"{len(ids)}{' or more' * (len(ids) == MAX_LEFT_OUT_IDS)}",
            [f"id {pk}" for pk in ids[:_EXAMPLES]],
        )
        for cause, ids in mirror.left_out.items()
    ]
    files = media.withheld_files(user).order_by("name")
    if names := list(files.values_list("name", flat=True)[:_EXAMPLES]):
        cause = "Pictures or sounds that Anki cannot take, because of their name or size"
        found.append(LeftOut(cause, f"{files.count():,}", names))
    return found
