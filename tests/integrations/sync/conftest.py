"""These tests use the real clock, because Anki's library does."""

import threading
from itertools import count

import pytest
from django.core.wsgi import get_wsgi_application
from django.db import connection
from django.test import Client
from waitress import wasyncore
from waitress.server import create_server

from tests.support.anki_device import AnkiDevice
from tests.support.learner import Learner
from tests.support.write_guard import guard

PASSWORD = "correct horse staple"


class Server:
    """Serves the site in this process.

    `fault` makes one call fail, before or after the site has handled it.
    """

    def __init__(self):
        self._site, self.fault, self.before_call, self.calls = get_wsgi_application(), None, {}, []

    def __call__(self, environ, start_response):
        self.calls.append(call := environ["PATH_INFO"].rpartition("/")[2])
        try:
            self.before_call.pop(call, lambda: None)()
            if self.fault and (
                self.fault[0] == call or call == "abort"
            ):  # A device without a network cannot abort.
                if self.fault == (call, "after"):
                    self._site(environ, lambda *_: None).close()
                start_response("502 Bad Gateway", [])
                return []
            with connection.execute_wrapper(guard):
                return self._site(environ, start_response)
        finally:
            connection.close()


@pytest.fixture
def server(transactional_db):
    site, sockets = Server(), {}
    waitress = create_server(site, map=sockets, host="127.0.0.1", port=0)
    site.url = f"http://127.0.0.1:{waitress.effective_port}/"
    (thread := threading.Thread(target=waitress.run)).start()
    yield site
    waitress.task_dispatcher.shutdown()
    waitress.trigger.pull_trigger(lambda: wasyncore.close_all(sockets))
    thread.join()


@pytest.fixture
def web(transactional_db):
    learner = Learner("ann", zone="UTC")
    learner.user.set_password(PASSWORD)
    learner.user.save()
    learner.pages = Client()
    learner.pages.force_login(learner.user, "django.contrib.auth.backends.ModelBackend")
    return learner


@pytest.fixture
def new_device(server, web, tmp_path):
    devices, numbers = [], count()

    def make(file=None, *, url=None, name="ann", password=PASSWORD):
        devices.append(
            AnkiDevice(tmp_path / f"device-{next(numbers)}", url or server.url, name, password, file)
        )
        return devices[-1]

    yield make
    for device in devices:
        device.col.close()


@pytest.fixture
def phone(new_device, web):
    """Return a device with FSRS that has uploaded three notes."""
    device = new_device()
    device.col.set_config("fsrs", True)
    for front in ("one", "two", "three"):
        device.add(front, f"back of {front}", deck="Words")
    device.upload()
    web.finish_jobs()
    return device


@pytest.fixture
def laptop(phone, new_device):
    return new_device().download()
