"""The rules that confine the card frame. docs/architecture.md gives the reasons."""

from typing import NamedTuple

from django.http import HttpRequest
from django.http.request import split_domain_port

_LOCAL_CODE_AND_DATA = "'unsafe-inline' 'unsafe-eval' data: blob:"


class FramePolicy(NamedTuple):
    headers: dict[str, str]
    card_policy: str  # A further content security policy for the card's own document. Usually empty.


def frame_policy(request: HttpRequest, folders: list[str]) -> FramePolicy:
    """Allows a card to load from these folders of the site, and from nowhere else."""
    host = request.get_host()
    domain, _ = split_domain_port(host)
    # A request that seems to be plain HTTP may have come through a proxy that we were not told about.
    schemes = ["https"] if request.is_secure() else ["http", "https"]
    if not domain.startswith("["):
        return FramePolicy(_headers(_allowing(schemes, host, folders), "response-origin"), "")

    # A policy cannot name an IPv6 address. So one policy names the folders, and a second limits the host.
    on_any_host = _allowing(schemes, host.replace(domain, "*"), folders)
    if _is_webkit(request):
        # WebKit ignores 'self' in a frame without an origin. The card therefore gets no network at all,
        # and the outer frame, which runs no card code, hands it its pictures.
        return FramePolicy(_headers(on_any_host, "response-origin"), f"default-src {_LOCAL_CODE_AND_DATA}")
    # Chromium turns `response-origin` into a URL pattern without escaping the address's colons.
    pattern = host.replace(domain, domain.replace(":", r"\\:"))
    connections = " ".join(f'"{scheme}://{pattern}"' for scheme in schemes)
    return FramePolicy(_headers(f"{on_any_host}, default-src 'self' {_LOCAL_CODE_AND_DATA}", connections), "")


def _is_webkit(request: HttpRequest) -> bool:
    agent = request.headers.get("User-Agent", "")
    return "AppleWebKit/" in agent and "Chrome/" not in agent  # Chrome on an iPhone says "CriOS/".


def _allowing(schemes: list[str], host: str, folders: list[str]) -> str:
    # WebKit needs the scheme, because the frame has no origin to take it from.
    sources = " ".join(f"{scheme}://{host}{folder}" for scheme in schemes for folder in folders)
    directives = [
        "sandbox allow-scripts",
        f"default-src {sources} data: blob:",
        f"script-src {sources} 'unsafe-inline' 'unsafe-eval' data:",
        f"style-src {sources} 'unsafe-inline' data:",
        "frame-src 'none'",
        "object-src 'none'",
        "form-action 'none'",
        "frame-ancestors 'self'",
    ]
    return "; ".join(directives)


def _headers(content_security_policy: str, connections: str) -> dict[str, str]:
    return {
        "Content-Security-Policy": content_security_policy,
        # For what the policy misses: WebRTC, preconnects and the start of a refused navigation.
        "Connection-Allowlist": f"({connections})",
        "X-DNS-Prefetch-Control": "off",
    }
