"""Names the large libraries that each kind of process may import."""

import json
from pathlib import Path

from tests.support.site import children_of, wait_for

LARGE = {"numpy", "scipy", "numba", "llvmlite", "plotly", "joblib", "jax", "torch", "openpyxl", "pyarrow"}
PRINT_MODULES = "import json, sys; print(json.dumps(list(sys.modules)))"


def large_libraries_after(site, code):
    done = site.run("shell", "-v0", "--no-imports", "-c", f"{code}; {PRINT_MODULES}")
    assert done.returncode == 0, done.stderr
    return LARGE & set(json.loads(done.stdout.splitlines()[-1]))


def has_loaded(pid, library):
    try:
        return f"/{library}/" in Path(f"/proc/{pid}/maps").read_text()
    except OSError:
        return False


def test_a_small_command_imports_none(site):
    assert (
        large_libraries_after(
            site, "from django.core import management; management.call_command('adduser', 'a')"
        )
        == set()
    )


def test_the_web_process_imports_only_numpy_and_for_charts_plotly(site):
    assert large_libraries_after(site, "import srsweb.urls") == {"numpy"}
    pages = [
        "/",
        "/study/",
        "/api/v1/study/next/",
        "/browse/",
        "/dashboard/",
        "/dashboard/model/",
        "/dashboard/models/",
    ]
    code = (
        "from django.test import Client; from core.accounts.links import login_url; "
        "from core.accounts.services import create_user; client = Client(HTTP_HOST='localhost'); "
        "client.post(login_url(create_user('a', password=None))); "
        f"assert {{client.get(page).status_code for page in {pages}}} == {{200}}"
    )
    assert large_libraries_after(site, code) <= {"numpy", "plotly"}


def test_a_worker_whose_periodic_tasks_find_no_work_imports_none(site):
    site.environment["CELERY_SKIP_CHECKS"] = "1"  # `srsweb.child` sets this for each worker.
    site.json("adduser", "ada")
    code = (
        "from django.conf import settings; from srsweb.celery import app; "
        "app.loader.import_default_modules(); "
        "tasks = [app.tasks[each['task']] for each in settings.CELERY_BEAT_SCHEDULE.values()]; "
        "[*map(type(tasks[0]).__call__, tasks)]"
    )
    assert large_libraries_after(site, code) == set()


def test_a_worker_ends_after_its_job_and_a_new_one_takes_the_next(site):
    token = site.json("adduser", "ada")["token"]
    site.start()

    def workers_with_maths():
        return [pid for pid in children_of(site.process) if has_loaded(pid, "numpy")]

    for _ in range(2):
        wait_for(lambda: not workers_with_maths())
        assert site.finished(token, site.api(token, "jobs/", {"kind": "optimize"})["id"])["status"] == "done"
        assert workers_with_maths()
    assert "WARNING" not in site.output
