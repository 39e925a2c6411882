"""How we present ourselves to a server, and the limit that Wikimedia sets on connections."""

import functools
import ipaddress
import socket
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import platformdirs

from wiki_attention import __version__
from wiki_attention.config import WIKIMEDIA, Config, Retry

if TYPE_CHECKING:
    from filelock import BaseFileLock

WIKIMEDIA_CONNECTIONS = 3
WIKIMEDIA_BYTES_PER_SECOND = 5120 * 1024  # For each connection.

_WIKIMEDIA_DOMAINS = (".wikimedia.org", ".wikipedia.org")


@dataclass(frozen=True)
class Manners:
    contact: str | None = None
    connections: int = WIKIMEDIA_CONNECTIONS
    retry: Retry = field(default_factory=Retry)

    @classmethod
    def of(cls, config: Config) -> "Manners":
        return cls(config.contact, config.connections, config.retry)

    @property
    def user_agent(self) -> str:
        return f"wiki-attention/{__version__} (Wikipedia page view research; {self.contact or 'no contact given'})"

    def connections_to(self, host: str) -> int:
        is_capped = self.connections > WIKIMEDIA_CONNECTIONS and is_wikimedia(host)
        return WIKIMEDIA_CONNECTIONS if is_capped else self.connections


def has_wikimedia_name(host: str) -> bool:
    return f".{host.lower().rstrip('.')}".endswith(_WIKIMEDIA_DOMAINS)


@functools.cache
def is_wikimedia(host: str) -> bool:
    """Tell whether a host is one of Wikimedia's names, or another name or an address of its dump server."""
    if has_wikimedia_name(host):
        return True
    public = {address for address in _addresses(host) if address.is_global}
    return bool(public and public & _addresses(urlsplit(WIKIMEDIA).netloc))


def _addresses(host: str) -> set[ipaddress.IPv4Address | ipaddress.IPv6Address]:
    try:
        found = {ipaddress.ip_address(entry[4][0]) for entry in socket.getaddrinfo(host, None)}
    except (OSError, UnicodeError):
        return set()
    return {getattr(address, "ipv4_mapped", None) or address for address in found}


def take_wikimedia_lock() -> "BaseFileLock | None":
    """Take one of the connection locks that all of this user's processes share, if any is free.

    The system frees it however the process ends.
    """
    from filelock import FileLock, Timeout

    for number in range(WIKIMEDIA_CONNECTIONS):
        lock = FileLock(lock_folder() / f"wikimedia-connection-{number}.lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            continue
        return lock
    return None


def lock_folder() -> Path:
    try:
        return platformdirs.user_cache_path("wiki-attention", ensure_exists=True)
    except OSError:
        return Path(tempfile.gettempdir())
