import os
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck, settings

from dicetower.broker import HOST, EmbeddedBroker
from rules.daemon import presence
from rules.daemon.service import Daemon
from tests.support.gm import Gm
from tests.support.markers import MARKERS, markers_of
from tests.support.mosquitto import Mosquitto
from tests.support.product import Product
from tests.support.tools import require
from tower_core.settings import BusSettings

CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
for _name in ("DICETOWER_CONFIG", "DICETOWER_MQTT_USERNAME", "DICETOWER_MQTT_PASSWORD", "DICETOWER_WEB_URL"):
    os.environ.pop(_name, None)


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help=f"leave out the tests marked {', '.join(MARKERS)}")


def pytest_configure(config):
    for name, meaning in MARKERS.items():
        config.addinivalue_line("markers", f"{name}: {meaning}")
    if config.option.quick:
        wanted = [f"({config.option.markexpr})"] if config.option.markexpr else []
        config.option.markexpr = " and ".join([*wanted, *(f"not {name}" for name in MARKERS)])


def pytest_itemcollected(item):
    for name in markers_of(item):
        item.add_marker(name)


def pytest_collection_modifyitems(items):
    """Puts the files with costly tests first, so that no worker is left alone with one at the end."""
    costly = {item.path for item in items if any(map(item.get_closest_marker, MARKERS))}
    items.sort(key=lambda item: item.path not in costly)


def _no_skips_in_ci(report):
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"CI allows no skip: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _no_skips_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _no_skips_in_ci((yield))


@pytest.fixture(scope="session")
def photos():
    """Real photographs of dice, which the repository does not hold."""
    folder = Path(os.environ.get("DICETOWER_PHOTOS") or Path(__file__).resolve().parents[2] / "shared" / "photos")
    if not (folder / "labels.jsonl").exists():
        pytest.skip(f"the real photos are not in {folder}; set DICETOWER_PHOTOS")
    return folder


@pytest.fixture
def data(tmp_path):
    return tmp_path / "data"


@pytest.fixture
def broker():
    """A new one for each test: it starts in milliseconds, and no retained message or stray client reaches the next."""
    embedded = EmbeddedBroker(0)
    embedded.start()
    yield BusSettings(host=HOST, port=embedded.port)
    embedded.stop()


@pytest.fixture
def mosquitto(tmp_path):
    with Mosquitto(tmp_path / "mosquitto") as server:
        yield server


@pytest.fixture
def daemon(broker, data):
    faults = []
    running = Daemon(broker, data, on_fatal=faults.append)
    # A new broker has no rival daemon to listen for, and that wait would be most of a short test's time.
    with patch.object(presence, "LISTEN_SECONDS", 0):
        running.start()
    yield running
    running.stop()
    assert not faults


@pytest.fixture
def gm(daemon, broker):
    with Gm(broker) as client:
        yield client


@pytest.fixture
def product(tmp_path):
    made = []

    def start(config="", *arguments, wait=True, **options):
        made.append(Product(tmp_path / f"product-{len(made)}", config, *arguments, **options))
        return made[-1].start(wait)

    yield start
    for each in made:
        each.kill()


@pytest.fixture(scope="session")
def fake_camera(tmp_path_factory):
    """Where Chromium looks for the MJPEG file that it plays, over and over, as its camera."""
    return tmp_path_factory.mktemp("camera") / "camera.mjpeg"


@pytest.fixture(scope="session")
def browser(fake_camera):
    from playwright.sync_api import expect, sync_playwright

    chromium = require("chromium")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        camera = ["--use-fake-device-for-media-stream", f"--use-file-for-fake-video-capture={fake_camera}"]
        running = playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS + camera)
        yield running
        running.close()


@pytest.fixture
def page(browser):
    context = browser.new_context(locale="en-GB")
    yield context.new_page()
    context.close()
