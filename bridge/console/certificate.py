"""The certificate that the console shows beyond loopback: the centre's own, or one that it makes and keeps."""

import ipaddress
import os
import socket
import ssl
from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple, NoReturn

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from bridge.errors import PilotseatError
from bridge.files.output import write_new
from bridge.files.text import check_size

LASTS = timedelta(days=397)  # browsers refuse one that lasts longer
RENEWED_WITHIN = timedelta(days=7)
MAX_BYTES = 2**20


class Certificate(NamedTuple):
    path: Path  # PEM
    key: Path | None = None  # where it is not in the same file

    def read(self) -> x509.Certificate:
        """Refuses what could not be served."""

        def no_password() -> NoReturn:
            raise PilotseatError(f"the key in {self.key or self.path} is encrypted; give one that is not")

        for path in filter(None, self):
            check_size(path, MAX_BYTES)
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(self.path, self.key, no_password)
        except ssl.SSLError:
            where = self.key or "the same file or in --key"
            raise PilotseatError(f"{self.path} is not a PEM certificate with its own key in {where}") from None
        return x509.load_pem_x509_certificates(self.path.read_bytes())[0]

    @property
    def fingerprint(self) -> str:
        """SHA-256, as a browser shows it."""
        return self.read().fingerprint(hashes.SHA256()).hex(":").upper()

    @property
    def host(self) -> str | None:
        """The first name that it is for, wildcards aside."""
        extensions = (each.value for each in self.read().extensions)
        names = [name.value for each in extensions if isinstance(each, x509.SubjectAlternativeName) for name in each]
        return next((str(name) for name in names if "*" not in str(name)), None)


def own_certificate(host: str) -> Certificate:
    """The same one at each start, so that a browser need be told only once to trust it."""
    names = list(dict.fromkeys([host, socket.gethostname()]))
    folder = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share") / "pilotseat" / "certificates"
    stem = sha256(" ".join(names).encode()).hexdigest()[:12]
    kept = Certificate(folder / f"{stem}.crt", key := folder / f"{stem}.key")
    if kept.path.exists() and key.exists() and kept.read().not_valid_after_utc > datetime.now(UTC) + RENEWED_WITHIN:
        return kept
    for path in (kept.path, key):
        path.unlink(missing_ok=True)
    write_new(dict(zip((kept.path, key), _make(names), strict=True)), private=True)
    return kept


def _general_name(name: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(name))
    except ValueError:
        return x509.DNSName(name.encode("idna").decode())


def _make(names: Collection[str]) -> tuple[bytes, bytes]:
    """It can vouch for no other, so a browser that trusts it trusts this console alone."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    subject = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "pilotseat")])
    made = (
        x509.CertificateBuilder(subject, subject, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - timedelta(days=1))
        .not_valid_after(now + LASTS - timedelta(days=1))
        .add_extension(x509.SubjectAlternativeName(map(_general_name, names)), critical=False)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    return made.public_bytes(pem), key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
