"""Starts Chromium, Firefox or WebKit through WebDriver, with the usual autoplay and focus rules.

With a `profile` folder, Chromium and Firefox keep their data for the next start. WebKit's driver cannot.
"""

import os
import subprocess
from contextlib import contextmanager

from selenium import webdriver
from selenium.webdriver.remote.file_detector import UselessFileDetector

from tests.support.files import chromium_path, program
from tests.support.site import free_port, listens, wait_for


@contextmanager
def chromium(profile=None):
    options = webdriver.ChromeOptions()
    options.binary_location = chromium_path()
    for flag in ("--headless", "--window-size=1280,950", "--disable-quic", "--disable-component-update"):
        options.add_argument(flag)
    if profile:
        options.add_argument(f"--user-data-dir={profile}")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Chromium refuses to run as root without this flag.
    with _session("chromedriver", options) as driver:
        yield driver


@contextmanager
def firefox(profile=None):
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr", "firefox")
    if profile:
        options.arguments.extend(["-profile", str(profile)])
    # By default, geckodriver turns on a test mode that relaxes Firefox's focus rules.
    options.set_preference("focusmanager.testmode", False)
    # This is Firefox's usual setting, under which sound plays only after a click or key press.
    options.set_preference("media.autoplay.default", 1)
    # Without a mock audio device, Firefox needs a sound card to play sound.
    options.set_preference("media.cubeb.force_mock_context", True)
    # Together with MOZ_REMOTE_SETTINGS_DEVTOOLS below, this stops Firefox from fetching settings from
    # Mozilla.
    options.set_preference("services.settings.server", "data:,#remote-settings-dummy/v1")
    # Firefox runs on a virtual display, because in headless mode it would let a card take the focus.
    with _virtual_screen() as display:
        variables = {"DISPLAY": display, "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"}
        with _session("geckodriver", options, "--websocket-port=0", **variables) as driver:
            yield driver


@contextmanager
def webkit():
    options = webdriver.WebKitGTKOptions()
    options.add_argument("--automation")
    # This applies the same autoplay rule as an iPhone.
    options.add_argument("--media-playback-requires-user-gesture=true")
    with _virtual_screen() as display, _session("WebKitWebDriver", options, DISPLAY=display) as driver:
        yield driver


ENGINES = {"chromium": chromium, "firefox": firefox, "webkit": webkit}


@contextmanager
def _session(driver_name, options, *flags, **variables):
    port = free_port()
    with _running(program(driver_name), f"--port={port}", *flags, env=os.environ | variables, stdout=None):
        wait_for(lambda: listens(port))
        # This detector lets the browser read an uploaded file straight from the disk.
        url, detector = f"http://127.0.0.1:{port}", UselessFileDetector()
        with webdriver.Remote(url, options=options, file_detector=detector) as driver:
            yield driver


@contextmanager
def _virtual_screen():
    """Start an Xvfb server and yield the name of its display."""
    with _running(program("Xvfb"), "-displayfd", "1", "-screen", "0", "1400x1100x24") as screen:
        yield f":{screen.stdout.readline().strip()}"


@contextmanager
def _running(*command, env=None, stdout=subprocess.PIPE):
    with subprocess.Popen(command, env=env, stdout=stdout, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()
