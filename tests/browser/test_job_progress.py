"""Tests of pages that show a job's progress and reload when the job has ended."""

from uuid import uuid4

import pytest
from playwright.sync_api import expect

# No worker takes this job: it counts as running, and its heartbeat is not overdue until tomorrow.
START = """
from datetime import timedelta
from django.utils import timezone
from core.models import Job, User
Job.objects.create(owner=User.objects.get(username={name!r}), kind="compare", status="running",
                   heartbeat_at=timezone.now() + timedelta(days=1))
"""
FINISH = """
from django.utils import timezone
from core.models import Job
Job.objects.filter(owner__username={name!r}).update(status="done", finished_at=timezone.now())
"""


@pytest.fixture(params=["/dashboard/models/", "/manage/models/"])
def waiting_admin(request, visit, running_site):
    """Yield an admin whose page shows the progress bar of a running job."""
    # Service workers are blocked, because `page.route` cannot intercept the reloads that they handle.
    visitor = visit(logged_in=False, service_workers="block")
    visitor.log_in_as_new(uuid4().hex, "--admin")
    running_site.shell(START.format(name=visitor.name))
    visitor.page.goto(request.param)
    expect(visitor.page.get_by_role("progressbar")).to_be_visible()
    yield visitor
    running_site.shell(FINISH.format(name=visitor.name))


def test_a_result_page_that_is_slow_to_load_is_asked_for_once(waiting_admin, running_site):
    page, held = waiting_admin.page, []
    page.route(
        page.url,
        lambda route: held.append(route) if route.request.is_navigation_request() else route.fallback(),
    )

    with page.expect_request(lambda request: request.is_navigation_request()):
        running_site.shell(FINISH.format(name=waiting_admin.name))
    page.wait_for_timeout(5000)  # This wait is longer than two polling intervals.

    assert len(held) == 1
    with page.expect_event("load"):
        held[0].continue_()
    expect(page.get_by_role("progressbar")).to_have_count(0)


def test_polling_goes_on_after_a_lost_connection_and_a_server_error(waiting_admin, running_site):
    page = waiting_admin.page

    with page.expect_event("requestfailed"):
        page.route("**/*", lambda route: route.abort(), times=1)
    with page.expect_response(lambda response: response.status == 502):
        page.route("**/*", lambda route: route.fulfill(status=502), times=1)
    running_site.shell(FINISH.format(name=waiting_admin.name))

    expect(page.get_by_role("progressbar")).to_have_count(0)
    waiting_admin.expect_errors("ERR_FAILED", "502", "htmx:")
