"""Works out the base URL for the links that the site shows on pages or prints from commands."""

from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address
from urllib.parse import urlsplit

import ifaddr
from django.conf import settings
from django.http import HttpRequest
from django.http.request import validate_host

_LAST_ADDRESS_FILE = "address"

_Address = IPv4Address | IPv6Address


@dataclass(frozen=True)
class SharedLink:
    """A link that an admin passes on to someone else."""

    url: str
    is_loopback: bool  # If this is true, `url` opens only on the computer that runs the site.
    # If `url` is a loopback URL and the site also listens on the network, these URLs work on other devices.
    network_urls: list[str]

    @property
    def for_others(self) -> str:
        """The URL that is most likely to open on another device."""
        return self.network_urls[0] if self.network_urls else self.url


def shared_link(request: HttpRequest, path: str) -> SharedLink:
    url = settings.BASE_URL + path if settings.BASE_URL else request.build_absolute_uri(path)
    if not _is_loopback(urlsplit(url).hostname or ""):
        return SharedLink(url, False, [])
    # Both `serve` and gunicorn set SERVER_NAME and SERVER_PORT to the address on which they listen.
    sites = network_urls(request.META["SERVER_NAME"], int(request.META["SERVER_PORT"]))
    return SharedLink(url, True, [site + path for site in sites])


def network_urls(listening_on: str, port: int) -> list[str]:
    """Return the URLs at which other devices can reach a server that listens on this address.

    The URL that is most likely to work comes first.
    """
    if (bound := _parse_ip(listening_on)) is None:
        return []
    candidates = _addresses_of_this_machine() if bound.is_unspecified else [bound]
    usable = [a for a in candidates if a.version == bound.version and not (a.is_loopback or a.is_link_local)]
    # Addresses in 192.168.x.x come first because home routers assign them. Addresses in 172.x.x.x come last
    # because Docker uses them for internal networks, which other devices cannot reach.
    usable.sort(
        key=lambda address: (not str(address).startswith("192.168."), str(address).startswith("172."))
    )
    hosts = (f"[{address}]" if address.version == 6 else str(address) for address in usable)
    return [f"http://{host}:{port}" for host in hosts if validate_host(host, settings.ALLOWED_HOSTS)]


def remember_for_commands(url: str) -> None:
    (settings.DATA_DIR / _LAST_ADDRESS_FILE).write_text(url)


def url_for_commands() -> str:
    """Return the base URL for the links that a management command prints.

    A command has no request to take a host from. Unless a base URL is configured, the command uses the
    address on which the server last listened.
    """
    last = settings.DATA_DIR / _LAST_ADDRESS_FILE
    return settings.BASE_URL or (last.read_text() if last.exists() else "http://127.0.0.1:8000")


def _addresses_of_this_machine() -> list[_Address]:
    found = (entry.ip for adapter in ifaddr.get_adapters() for entry in adapter.ips)
    return [ip_address(ip if isinstance(ip, str) else ip[0]) for ip in found]


def _is_loopback(host: str) -> bool:
    if address := _parse_ip(host):
        return address.is_loopback or address.is_unspecified
    return host.rpartition(".")[2] == "localhost"


def _parse_ip(host: str) -> _Address | None:
    try:
        return ip_address(host)
    except ValueError:
        return None
