"""Builds the security headers of the sandboxed frame that shows cards. docs/architecture.md explains them."""

from typing import NamedTuple

from django.http import HttpRequest
from django.http.request import split_domain_port

_LOCAL_CODE_AND_DATA = "'unsafe-inline' 'unsafe-eval' data: blob:"


class FramePolicy(NamedTuple):
    headers: dict[str, str]
    # This is an extra content security policy for the inner document that holds the card. It is usually
    # empty.
    card_policy: str


def frame_policy(request: HttpRequest, folders: list[str]) -> FramePolicy:
    """Return a policy that lets a card load files only from the given URL folders of this site."""
    host = request.get_host()
    domain, _ = split_domain_port(host)
    # A request that looks like plain HTTP may have come through an HTTPS proxy that the settings do not
    # mention, so both schemes are allowed.
    schemes = ["https"] if request.is_secure() else ["http", "https"]
    if not domain.startswith("["):
        return FramePolicy(_headers(_policy_allowing(schemes, host, folders), "response-origin"), "")

    # A content security policy cannot name an IPv6 address. One policy therefore allows the folders on any
    # host, and a second policy allows only this host, as 'self'.
    on_any_host = _policy_allowing(schemes, host.replace(domain, "*"), folders)
    if _is_webkit(request):
        # WebKit ignores 'self' in a frame without an origin, so the card is denied all network access. The
        # outer frame, which runs no card code, loads the images and passes them to the card.
        return FramePolicy(_headers(on_any_host, "response-origin"), f"default-src {_LOCAL_CODE_AND_DATA}")
    # Chromium turns `response-origin` into a URL pattern without escaping the colons of an IPv6 address, so
    # the escaped pattern is built here.
    pattern = host.replace(domain, domain.replace(":", r"\\:"))
    connections = " ".join(f'"{scheme}://{pattern}"' for scheme in schemes)
    return FramePolicy(_headers(f"{on_any_host}, default-src 'self' {_LOCAL_CODE_AND_DATA}", connections), "")


def _is_webkit(request: HttpRequest) -> bool:
    agent = request.headers.get("User-Agent", "")
    # Chrome on an iPhone uses WebKit, and identifies itself as "CriOS/" instead of "Chrome/".
    return "AppleWebKit/" in agent and "Chrome/" not in agent


def _policy_allowing(schemes: list[str], host: str, folders: list[str]) -> str:
    # WebKit needs an explicit scheme in each source, because the frame has no origin to supply one.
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
        # This header blocks what a content security policy does not cover: WebRTC, preconnects, and the
        # connection that a browser opens before it blocks a navigation.
        "Connection-Allowlist": f"({connections})",
        "X-DNS-Prefetch-Control": "off",
    }
