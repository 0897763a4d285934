"""A pytest plugin that marks slow tests and database tests, and groups the tests that share a process."""

from pathlib import Path

import pytest

_TESTS = Path(__file__).parent
# All tests under these paths are marked `slow`. `--quick` does not import them, so it needs none of their
# libraries.
SLOW_FILES = [
    "analytics/evaluation/neural",
    "analytics/evaluation/test_content.py",
    "analytics/test_pretrain_command.py",
    "browser",
    "engines",
    "faults",
    "integrations/ankiconnect/test_real_clients.py",
    "integrations/sync/test_real_servers.py",
    "security/test_fuzz_files.py",
    "security/test_fuzz_rendering.py",
    "security/test_fuzz_search.py",
    "security/test_markup.py",
    "security/test_odd_values.py",
    "security/test_schemathesis.py",
    "srsweb/test_backups.py",
    "srsweb/test_deployment.py",
    "srsweb/test_imports.py",
    "srsweb/test_machines.py",
    "srsweb/test_platforms.py",
    "srsweb/test_serving.py",
]
# These tests mostly wait for timeouts. They run one after another in one process, in parallel with the other
# tests.
_WAITING_FILES = ["faults", "srsweb/test_deployment.py"]
# These long tests check arithmetic, pages or files, and shorter tests check their queries. They are marked
# `one_database`, so CI does not repeat them on PostgreSQL. Each entry is the start of a test's id.
_ONE_DATABASE = (
    "analytics/test_benchmark_command.py",
    "analytics/test_pretrain_command.py",
    "browser/test_classes.py",
    "scheduling/fitting/test_loading_history.py",
    "scheduling/forecasts/test_forecasts.py::test_the_forecast_follows_the_context_model",
    "scheduling/forecasts/test_forecasts.py::test_totals_are_those_of_a_learner",
    "scheduling/offline/test_same_queue.py",
    "scheduling/plans/test_exams.py::test_the_preview_says_what_studying_then_gives",
    "scheduling/plans/test_plans.py::test_a_backlog_is_cleared",
    "scheduling/plans/test_plans.py::test_an_exams_preview_says_when_time_is_too_short",
    "scheduling/plans/test_plans.py::test_the_exam_target_is_reached",
    "srsweb/test_commands.py::test_adduser_takes_the_machines_zone",
    "srsweb/test_commands.py::test_without_the_neural_extra",
    "srsweb/test_file_modes.py",
    "srsweb/test_imports.py",
    "srsweb/test_machines.py",
)
_DATABASE_FIXTURES = {"db", "transactional_db", "site", "empty_site"}


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="Leave out the tests marked `slow`.")


def pytest_ignore_collect(collection_path, config):
    return True if config.getoption("quick") and _is_in(collection_path, SLOW_FILES) else None


# This hook must add its marks before `-m` selects tests and before xdist reads the groups.
@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    for item in items:
        if _DATABASE_FIXTURES & set(item.fixturenames) or item.get_closest_marker("django_db"):
            item.add_marker("database")
        if item.nodeid.removeprefix("tests/").startswith(_ONE_DATABASE):
            item.add_marker("one_database")
        if _is_in(item.path, SLOW_FILES):
            item.add_marker("slow")
        item.add_marker(pytest.mark.xdist_group(_group_of(item)))
    if config.getoption("quick"):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("slow")])
        items[:] = [item for item in items if not item.get_closest_marker("slow")]
    items.sort(key=lambda item: not _is_in(item.path, _WAITING_FILES))


def _group_of(item):
    """Return the test's xdist group.

    A group runs in one process, so its server or browser starts only once.
    """
    if _is_in(item.path, _WAITING_FILES):
        return "waiting"
    if _is_in(item.path, ["engines"]) and "browser" in item.fixturenames:
        return item.callspec.params["browser"]
    return f"{item.path.parent.name}.{item.path.stem}"


def _is_in(path, names):
    return any(path.is_relative_to(_TESTS / name) for name in names)
