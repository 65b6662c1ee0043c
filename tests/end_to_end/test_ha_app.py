"""The app's folder, and its entry point run from the folder's own source against a stand-in Supervisor."""

import json
import os
import re
import shutil
import socketserver
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler
from importlib import metadata
from pathlib import Path

import httpx
import pytest
import yaml
from playwright.sync_api import expect

from dicetower.config import load, parse
from dicetower.connect import pages_file
from dicetower.ha_app.options import Options, configuration
from dicetower.ha_app.supervisor_api import SupervisorApi
from tests.integrations.home_assistant.listener import Listener
from tests.integrations.home_assistant.secured import PASSWORD, USER, secured_mosquitto
from tests.support.gm import Gm
from tests.support.product import Product, dicetower
from tests.support.tools import pip_install
from tests.support.waiting import free_port, wait_for
from tower_core.errors import UserError

TOKEN = "supervisor-token"
INGRESS_PATH = "/api/hassio_ingress/x"
ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    folder = tmp_path_factory.mktemp("app") / "dicetower-app"
    assert dicetower("ha-app", cwd=folder.parent).returncode == 0
    return folder


@pytest.fixture(scope="module")
def installed(app, tmp_path_factory):
    """An environment in which the folder's copy of the product is found first."""
    target = tmp_path_factory.mktemp("site")
    # A build leaves its bytecode in the folder that it builds.
    source = shutil.copytree(app, tmp_path_factory.mktemp("build") / "app")
    pip_install(sys.executable, "--no-deps", "--target", target, source)
    return {"PYTHONPATH": str(target)}


def settings_of(app):
    return yaml.safe_load((app / "config.yaml").read_text(encoding="utf-8"))


def docker_command(app):
    words = re.search(r"exec python (.*?);", (app / "Dockerfile").read_text())[1].split()
    return words[:2], dict(zip(words[2::2], words[3::2], strict=True))


def files_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


class StandIn:
    """Answers as the Supervisor does: on loopback for a token, or on a socket for anyone."""

    def __init__(self, socket_path=None):
        self.answers = answers = {}

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                status, body = 200, {"result": "ok", "data": answers.get(self.path)}
                if not socket_path and self.headers["Authorization"] != f"Bearer {TOKEN}":
                    status, body = 403, "403: Forbidden"
                elif self.path not in answers:
                    status, body = 400, {"result": "error", "message": "Service not enabled"}
                self.send_response(status)
                self.end_headers()
                self.wfile.write(json.dumps(body).encode())

            def log_message(self, *_):
                pass

        if socket_path:
            self._server = socketserver.UnixStreamServer(socket_path, Handler)
            self.url = f"http://127.0.0.1:{free_port()}"
        else:
            self._server = socketserver.TCPServer(("127.0.0.1", 0), Handler)
            self.url = f"http://127.0.0.1:{self._server.server_address[1]}"
        self.environment = {"SUPERVISOR_SOCKET": socket_path or "", "SUPERVISOR_TOKEN": "" if socket_path else TOKEN}
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()


@pytest.fixture
def supervisor():
    # A socket's path may be no longer than about 100 bytes.
    with tempfile.TemporaryDirectory() as short:
        stand_in = StandIn(f"{short}/api")
        yield stand_in
        stand_in.close()


def test_the_manifest_agrees_with_the_dockerfile_and_the_options(app):
    settings, (_, flags) = settings_of(app), docker_command(app)
    assert settings["version"] == metadata.version("dicetower")
    assert (settings["services"], settings["uart"], settings["video"]) == (["mqtt:need"], True, True)
    assert str(settings["ingress_port"]) == flags["--ingress-port"]
    assert next(iter(settings["ports"])) == f"{flags['--port']}/tcp"
    assert set(settings["schema"]) == set(Options.model_fields)
    for language in ("en", "es"):
        words = yaml.safe_load((app / "translations" / f"{language}.yaml").read_text(encoding="utf-8"))
        assert (set(words["configuration"]), set(words["network"])) == (set(settings["schema"]), set(settings["ports"]))
    assert len(list((app / "blueprints").iterdir())) == 4


def test_the_repository_holds_just_that_app_for_the_store(app):
    """The Supervisor takes each `config` file for an app, and builds it from that file's folder alone."""
    tracked = subprocess.run(["git", "ls-files"], cwd=ROOT, capture_output=True, text=True, check=True).stdout
    assert re.findall(r"(?m)^(?:.*/)?config\.(?:json|ya?ml)$", tracked) == ["config.yaml"]
    assert settings_of(ROOT) == settings_of(app)
    assert yaml.safe_load((ROOT / "repository.yaml").read_text()) == {"name": "dicetower"}
    ignored = (ROOT / ".dockerignore").read_text().split()
    assert not [path for path in app.iterdir() for pattern in ignored if Path(path.name).match(pattern)]


def test_the_compose_file_configures_the_product(monkeypatch):
    service = yaml.safe_load((ROOT / "deploy" / "compose.yaml").read_text())["services"]["dicetower"]
    for name, value in service["environment"].items():
        monkeypatch.setenv(name, re.sub(r"\$\{.*?\}", "given", value))
    mounts = dict(reversed(volume.split(":")[:2]) for volume in service["volumes"])
    config = load(ROOT / "deploy" / mounts[os.environ["DICETOWER_CONFIG"]])
    assert (config.mqtt.host, config.mqtt.password.get_secret_value()) == ("mosquitto", "given")
    assert config.web.url == "http://given:8010/"


def test_every_option_reaches_the_configuration(app, tmp_path):
    serial = {"table": "a", "name": "n", "serial": "COM3", "baud": 9600, "pattern": r"(\d+)", "witness": True}
    camera = {"table": "b", "camera": "0", "serial": "", "width": 640, "height": 480, "focus": 30.0, "slant": 15.0}
    pixels = {"table": "c", "pixels_app": 8012, "token": "only-a-test"}
    webhook = "http://127.0.0.1/api/webhooks/1/a"
    assert set(serial | camera | pixels) == set(settings_of(app)["schema"]["readers"][0])
    options = Options(
        readers=(serial, camera, pixels),
        discord_webhook=webhook,
        prefix="dados",
        discovery_prefix="casa",
        birth_topic="casa/viva",
    )
    config = parse(configuration(options, {"host": "127.0.0.1", "port": 8883, "ssl": True}, {}), tmp_path)
    assert (config.readers[0].baud, config.readers[1].camera, config.mqtt.tls) == (9600, 0, True)
    assert (config.readers[1].focus, config.readers[1].slant, config.readers[1].width) == (30, 15, 640)
    # The Supervisor turns a value into text only for `match`: `str` refuses `camera: 0`.
    assert re.match(re.fullmatch(r"match\((.*)\)\?", settings_of(app)["schema"]["readers"][0]["camera"])[1], str(0))
    assert (config.readers[2].pixels_app, config.discord.webhook.get_secret_value()) == (8012, webhook)
    assert (config.mqtt.prefix, *config.home_assistant.model_dump().values()) == ("dados", "casa", "casa/viva")


def test_an_installed_wheel_assembles_a_whole_app_too(app, installed, tmp_path):
    (Path(installed["PYTHONPATH"]) / "rules" / "only-in-the-installed-copy").touch()
    assert dicetower("ha-app", "again", cwd=tmp_path, env=os.environ | installed).returncode == 0
    assert files_in(tmp_path / "again") == files_in(app) | {Path("rules/only-in-the-installed-copy"): b""}


def test_a_folder_is_updated_but_someone_elses_is_left_alone(tmp_path):
    (tmp_path / "config.yaml").write_text("slug: other\n")
    refused = dicetower("ha-app", tmp_path)
    assert (refused.returncode, "holds other files" in refused.stderr) == (1, True)
    assert (tmp_path / "config.yaml").read_text() == "slug: other\n"
    (tmp_path / "config.yaml").write_text("slug: dicetower\n")
    (tmp_path / "rules").mkdir()
    (tmp_path / "rules" / "old.py").touch()
    (tmp_path / "repository.yaml").touch()
    assert dicetower("ha-app", tmp_path).returncode == 1, "a checkout is no app to update"
    (tmp_path / "repository.yaml").unlink()
    assert dicetower("ha-app", tmp_path).returncode == 0
    assert not (tmp_path / "rules" / "old.py").exists()


def entry_point(app, supervisor, data, port, ingress_port):
    module, flags = docker_command(app)
    loopback = {"--supervisor": supervisor.url, "--host": "127.0.0.1", "--ingress-peer": "127.0.0.1"}
    loopback |= {"--data": data, "--port": port, "--ingress-port": ingress_port}
    assert set(loopback) == set(flags)
    return [sys.executable, *module, *(str(word) for flag in loopback.items() for word in flag)]


def test_the_entry_point_runs_a_table(app, installed, supervisor, tmp_path, request):
    ours, theirs = os.openpty()
    request.addfinalizer(lambda: [os.close(end) for end in (ours, theirs)])
    data, port, ingress_port = tmp_path / "data", free_port(), free_port()
    data.mkdir()
    options = {"language": "es", "prefix": "casa/dados", "readers": [{"table": "sala", "serial": os.ttyname(theirs)}]}
    (data / "options.json").write_text(json.dumps(settings_of(app)["options"] | options))
    command = entry_point(app, supervisor, data, port, ingress_port)
    product = Product(tmp_path / "container", command=command, env=installed | supervisor.environment)
    request.addfinalizer(product.kill)
    product.start(wait=False)
    wait_for(lambda: "Waiting for a broker" in product.output, 120, lambda: product.output)

    with secured_mosquitto(tmp_path / "broker") as (broker, login), Listener(login) as wire:
        supervisor.answers |= {
            "/info": {"hostname": "casa"},
            "/addons/self/info": {"network": {f"{port}/tcp": 18010, f"{port + 1}/tcp": 18011}},
            "/services/mqtt": {"host": "127.0.0.1", "port": broker.port, "ssl": False, "protocol": "3.1.1"}
            | {"username": USER, "password": PASSWORD, "addon": "core_mosquitto"},
        }
        wait_for(lambda: "Ready." in product.output, 120, lambda: product.output)
        config = wait_for(lambda: wire.last("homeassistant/device/casa_dados_sala/config"))
        device = json.loads(config)["device"]
        assert device["name"] == "Mesa de dados sala"
        assert device["configuration_url"] == "http://casa.local:18010/?table=sala"

        with httpx.Client(trust_env=False, headers={"X-Ingress-Path": "/api/hassio_ingress/x"}) as browser:
            assert browser.get(f"http://127.0.0.1:{ingress_port}/{settings_of(app)['ingress_entry']}").is_success
            assert browser.get(f"http://127.0.0.1:{port}/?table=sala").is_success
            call = {"id": "c1", "action": "line", "line": "11+13 vs 18"}
            for each, allowed in ((port, False), (ingress_port, True)):
                answer = browser.post(f"http://127.0.0.1:{each}/api/tables/sala/commands", json=call)
                assert answer.status_code == (200 if allowed else 403), answer.text
            phone = browser.post(f"http://127.0.0.1:{ingress_port}/api/tables/sala/tokens", json={"role": "camera"})
            assert phone.json()["url"].startswith("https://casa.local:18011/camera?")

        def values():
            return json.loads(wire.last("casa/dados/sala/home_assistant/values"))

        wait_for(lambda: values()["thrower_details"]["waiting"] and "ok" in values().values(), what=values)
        with Gm(login.model_copy(update={"prefix": "casa/dados"}), "sala") as gm:
            gm.wait_for_reader(*gm.state().readers)
        os.write(ours, b"7\n")
        wait_for(lambda: values()["total"] == 31, what=values)
        product.process.terminate()
        assert product.process.wait(30) == 0
    assert PASSWORD not in product.output
    assert '"total":31' in dicetower("log", "export", "--data", data / "rolls", "--format", "jsonl").stdout.replace(
        " ", ""
    )


def test_under_ingress_the_screens_links_need_no_login(product, page):
    """The browser strips the sub-path, in place of the ingress proxy."""
    running = product('[web]\nport = 0\nurl = "http://casa.local:18010/"\n')
    port = pages_file(running.data).read_text().split()[1]
    ingress = f"http://127.0.0.1:{port}{INGRESS_PATH}/"
    page.route(f"{ingress}**", lambda route: route.continue_(url=route.request.url.replace(INGRESS_PATH, "")))
    page.add_init_script(
        "WebSocket = class extends WebSocket { constructor(url, ...rest) "
        f"{{ super(String(url).replace({INGRESS_PATH!r}, ''), ...rest) }} }}"
    )
    page.goto(running.console_url.replace("http://casa.local:18010/", ingress))
    page.get_by_role("navigation").get_by_role("button", name="Table").click()
    expect(page.get_by_role("link", name="Table screen")).to_have_attribute(
        "href", "http://casa.local:18010/?table=main"
    )


def test_a_pi_camera_is_refused_with_what_to_use():
    with pytest.raises(UserError, match="USB camera"):
        configuration(Options(readers=({"table": "main", "camera": "pi"},)), {}, {})


def test_an_older_supervisor_wants_its_token():
    supervisor = StandIn()
    supervisor.answers["/info"] = {"hostname": "casa"}
    assert SupervisorApi(supervisor.url, TOKEN).get("/info") == {"hostname": "casa"}
    for token, path, cause in (("wrong", "/info", "Forbidden"), (TOKEN, "/services/mqtt", "Service not enabled")):
        with pytest.raises(UserError, match=cause):
            SupervisorApi(supervisor.url, token).get(path)
    supervisor.close()
    with pytest.raises(UserError, match="does not answer"):
        SupervisorApi(supervisor.url, TOKEN).get("/info")


def test_a_wrong_option_is_named(app, tmp_path):
    supervisor = StandIn()
    supervisor.answers["/services/mqtt"] = {"host": "127.0.0.1", "port": free_port()}
    (tmp_path / "options.json").write_text('{"readers": [{"table": "main"}]}')
    command = entry_point(app, supervisor, tmp_path, 0, 0)
    result = subprocess.run(
        command, env=os.environ | supervisor.environment, capture_output=True, text=True, timeout=120
    )
    supervisor.close()
    assert result.returncode == 1
    assert result.stderr.startswith("dicetower: readers")
