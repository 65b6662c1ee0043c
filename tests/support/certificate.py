"""A self-signed certificate for a broker on loopback."""

import subprocess

from tests.support.tools import require


def certificate_in(folder):
    """Returns it, and the configuration of a Mosquitto that uses it."""
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([require("openssl"), *request.split(), "-keyout", key, "-out", certificate], check=True)
    return certificate, f"allow_anonymous true\ncertfile {certificate}\nkeyfile {key}"
