"""Tests of answers sent to gunicorn with two processes, when a process is killed or requests race."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.deployment import SELF_KILL_ENVIRONMENT, Deployment
from tests.support.site import fresh_site
from tests.support.student import Student

pytestmark = pytest.mark.database


@pytest.fixture(scope="module")
def web(tmp_path_factory):
    with fresh_site(tmp_path_factory.mktemp("web"), Deployment) as site:
        site.environment |= SELF_KILL_ENVIRONMENT
        yield site.start()


@pytest.mark.parametrize(("moment", "stored"), [("before commit", 0), ("before reply", 1)])
def test_an_answer_whose_process_is_killed_is_there_once_after_a_retry(web, moment, stored):
    student = Student(web, f"killed{stored}", cards=1)
    [card] = student.versions
    answer = student.new_answer(card)

    assert student.send(card, answer, Die=moment) is None
    assert student.api("reviews/")["count"] == student.api(f"cards/{card}/")["version"] == stored
    student.answer(card, answer)
    student.answer(card)

    assert len(student.acknowledged) == 2
    student.check_each_answer_is_there_once()


def test_of_two_devices_racing_on_a_card_one_wins_and_a_doubled_request_counts_once(web):
    student = Student(web, "racer", cards=1)
    [card] = student.versions
    with ThreadPoolExecutor(2) as devices:
        for _ in range(20):
            rivals = [student.new_answer(card), student.new_answer(card)]
            assert sorted(devices.map(student.send, [card] * 2, rivals)) == [200, 409]
            assert list(devices.map(student.send, [card] * 2, [student.new_answer(card)] * 2)) == [200, 200]

    assert len(set(student.acknowledged)) == 40
    student.check_each_answer_is_there_once()
