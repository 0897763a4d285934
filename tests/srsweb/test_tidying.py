from datetime import timedelta

from core.accounts import joining, links
from core.models import Invitation, Job, LoginLink
from srsweb.tasks import tidy
from tests.support.files import ANKI


def test_tidy_deletes_expired_links_and_old_jobs_but_keeps_imports_and_the_latest_job(alice, clock, settings):
    settings.EMBEDDED_BROKER = False
    for _ in range(2):
        alice.import_file(ANKI / "v1-scheduler.apkg")
        alice.run("downscale")
    links.login_url(alice.user)
    joining.create_invitation(None, 1, alice.user)
    rows = (Job, LoginLink, Invitation)

    tidy()
    assert [model.objects.count() for model in rows] == [4, 1, 1]
    clock.shift(timedelta(days=31))
    tidy()

    assert [model.objects.count() for model in rows] == [3, 0, 0]
    assert list(Job.objects.order_by("pk").values_list("kind", flat=True)) == [
        "import",
        "import",
        "downscale",
    ]
