"""The two jobs that update pupils' copies."""

from contextlib import suppress
from functools import partial
from typing import Any

from classes.delivery.edition import Edition, Outdated
from classes.delivery.updating import update_copy
from classes.delivery.waiting import waiting_pupils
from classes.models import Share
from classes.people.rights import pupils_of
from core.jobs.running import JobRun
from core.models import User


def deliver_to_class(run: JobRun) -> dict[str, Any]:
    def report(number: int, total: int, done: float) -> None:
        run.report((number + done) / total, "Sending the deck to the pupils", must_finish=True)

    while share := Share.objects.active().filter(pk=run.arguments["share"]).first():
        with suppress(Outdated):
            edition, waiting = Edition(share), list(waiting_pupils(share))
            total = max(len(waiting), pupils_of(share.live_group).count())
            for number, pupil in enumerate(waiting, total - len(waiting)):
                report(number, total, 0)
                if User.objects.filter(pk=pupil.user_id).exists():  # The account may have been erased since.
                    update_copy(edition, pupil.user, partial(report, number, total))
            return {"share": share.pk, "version": share.version, "pupils": total}
    return {}


def update_class_decks(run: JobRun) -> dict[str, Any]:
    def report(done: float) -> None:
        run.report(done, "Getting your class’s cards", must_finish=True)

    shares = Share.objects.received_by(run.user)
    for pk in shares.order_by("pk").values_list("pk", flat=True):
        while share := shares.filter(pk=pk).first():
            with suppress(Outdated):
                update_copy(Edition(share), run.user, report)
                break
    return {}
