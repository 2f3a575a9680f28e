"""Beyond loopback. The console and its client each get a network namespace of their own, joined by one cable."""

import os
import ssl
import subprocess
import sys
from http.client import HTTPSConnection
from urllib.parse import urlsplit

import pytest

from bridge.console.certificate import Certificate, own_certificate
from bridge.console.server import new_app, serving
from bridge.errors import PilotseatError

SERVER = """
import subprocess, sys
from pathlib import Path
from agent.launch.console import console
from agent.launch.spawn import in_thread
from bridge.console.live import DaemonAddress

def ip(line):
    subprocess.run(["ip", *line.split()], check=True)

folder = Path(sys.argv[1])
pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
with subprocess.Popen(["unshare", "--net", sys.executable, "-c", sys.argv[2]], **pipes) as trainee:
    trainee.stdout.readline()
    ip(f"link add desk type veth peer name seat netns {trainee.pid}")
    ip("address add 10.99.0.1/24 dev desk")
    ip("link set desk up")
    ip("link set lo up")
    with in_thread(folder / "r.db") as daemon:
        with console(DaemonAddress(daemon.inbound, daemon.outbound), folder, "10.99.0.1", roll={"01": ""}) as site:
            print(trainee.communicate(f"{site.address} {site.tokens.seats['01']} {site.made.path}")[0], end="")
"""
TRAINEE = """
import http.client, json, ssl, subprocess, sys
from websockets.sync.client import connect

print("here", flush=True)
address, token, certificate = sys.stdin.read().split(maxsplit=2)
for line in ("address add 10.99.0.2/24 dev seat", "link set seat up"):
    subprocess.run(["ip", *line.split()], check=True)
host, trusting = address.removeprefix("https://"), ssl.create_default_context(cafile=certificate)

def get(connection, path):
    try:
        connection.request("GET", path)
        return connection.getresponse()
    except (OSError, http.client.HTTPException) as error:
        return error

print("plain:", isinstance(get(http.client.HTTPConnection(host), "/"), Exception))
print("untrusted:", type(get(http.client.HTTPSConnection(host), "/")).__name__)
print("no token:", get(http.client.HTTPSConnection(host, context=trusting), "/").status)
cookie = get(http.client.HTTPSConnection(host, context=trusting), f"/?token={token}").headers["Set-Cookie"]
print("secure:", "Secure" in cookie)
headers = {"Cookie": cookie.partition(";")[0], "Origin": address}
with connect(f"wss://{host}/live/trainee?exercise=01", ssl=trusting, additional_headers=headers, proxy=None) as page:
    while not any(message.get("ready") for message in json.loads(page.recv(60))):
        pass
    page.send(json.dumps({"topic": "instruction", "text": "Speedbird 123 squawk 4521"}))
    while not (said := [message["text"] for message in json.loads(page.recv(60)) if message["topic"] == "radio"]):
        pass
    print(*said)
"""
OWN_NETWORK = ["unshare", "--map-root-user", "--net"]


@pytest.fixture(autouse=True)
def own_data_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))


def test_a_trainee_on_another_machine_gets_https_alone(tmp_path):
    cable = " ".join([*OWN_NETWORK, "ip link add desk type veth peer name seat"])
    if subprocess.run(cable, shell=True, capture_output=True).returncode:
        pytest.skip("needs network namespaces and veth")
    done = subprocess.run(
        [*OWN_NETWORK, sys.executable, "-c", SERVER, tmp_path, TRAINEE],
        capture_output=True,
        text=True,
        timeout=300,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
    )
    assert done.stdout.splitlines() == [
        "plain: True",
        "untrusted: SSLCertVerificationError",
        "no token: 401",
        "secure: True",
        "Squawk 4521, Speedbird 123",
    ], done.stderr


def test_its_own_certificate_is_kept_and_private():
    first = own_certificate("tower.example")
    assert (first.fingerprint, first.host) == (own_certificate("tower.example").fingerprint, "tower.example")
    assert first.key.stat().st_mode & 0o077 == 0


def test_a_centres_certificate_is_served_and_a_bad_one_named(tmp_path):
    own, other, app = own_certificate("127.0.0.1"), own_certificate("tower.example"), new_app({"/": "trainee"})
    (both := tmp_path / "both.pem").write_bytes((own.key.read_bytes() + own.path.read_bytes()).replace(b"\n", b"\r\n"))
    with serving(app, certificate=Certificate(both)) as site:
        connection = HTTPSConnection(urlsplit(site.address).netloc, context=ssl.create_default_context(cafile=own.path))
        connection.request("GET", "/")
        assert (connection.getresponse().status, site.advice) == (200, [])
        connection.close()
    for bad in (Certificate(own.path), Certificate(own.path, other.key), Certificate(own.key, own.key)):
        with (
            pytest.raises(PilotseatError, match="not a PEM certificate with its own key"),
            serving(app, certificate=bad),
        ):
            pass
