import threading
from concurrent.futures import ThreadPoolExecutor, wait

from srsweb import turns

ANSWER = {"PATH_INFO": "/api/v1/cards/1/answer/"}


def test_a_study_request_waits_for_another_but_not_for_long_and_other_requests_never_wait(monkeypatch):
    began, may_end = threading.Event(), threading.Event()

    def application(environment, start_response):
        if environment.get("is_slow"):
            began.set()
            may_end.wait(60)
        return [b"done"]

    serve = turns.taking_turns(application)
    with ThreadPoolExecutor() as pool:
        monkeypatch.setattr(turns, "_LONGEST_WAIT_S", 60)
        slow = pool.submit(serve, ANSWER | {"is_slow": True}, None)
        began.wait(60)
        waiting = pool.submit(serve, ANSWER, None)
        assert serve({"PATH_INFO": "/"}, None) == [b"done"]
        assert waiting in wait([waiting], timeout=0.2).not_done
        monkeypatch.setattr(turns, "_LONGEST_WAIT_S", 0.01)
        assert serve(ANSWER, None) == [b"done"]
        assert not slow.done()
        may_end.set()
        assert waiting.result() == [b"done"]
