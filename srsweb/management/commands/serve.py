import ipaddress
import os
import signal
import socket
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError
from django.core.wsgi import get_wsgi_application
from waitress.server import create_server

from core.accounts import addresses, links
from core.management.base import prepare_database
from core.models import User
from srsweb import broker
from srsweb.child import ROLES
from srsweb.supervisor import Supervisor
from srsweb.turns import taking_turns


class Command(BaseCommand):
    help = "Start the site, with everything that it runs in the background."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 lets other devices connect.")
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, *, host: str, port: int, **options: Any) -> None:
        # SIGINT is set explicitly because a shell starts background jobs with SIGINT ignored.
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, signal.default_int_handler)
        with _listen(host, port) as listener:
            prepare_database()
            if settings.EMBEDDED_BROKER:
                broker.declare_queues()
            address, port = listener.getsockname()[:2]
            bound_to = ipaddress.ip_address(address)
            # On a network, clients may use host names that the server cannot know, so any host is allowed.
            settings.ALLOWED_HOSTS.append(host if bound_to.is_loopback else "*")
            name = "localhost" if bound_to.is_unspecified else f"[{host}]" if ":" in host else host
            addresses.remember_for_commands(f"http://{name}:{port}")
            server = create_server(
                taking_turns(get_wsgi_application()),
                sockets=[listener],
                server_name=address,  # Views read this address to tell whether other devices can connect.
                threads=8,
                connection_limit=1000,
                asyncore_use_poll=True,
                clear_untrusted_proxy_headers=not settings.BEHIND_PROXY,
                max_request_body_size=settings.MAX_UPLOAD_BYTES,
            )
            with Supervisor(*ROLES):
                self._announce(addresses.network_urls(address, port) if bound_to.is_unspecified else [])
                server.run()  # This call returns on Ctrl-C.
                for stop in (signal.SIGINT, signal.SIGTERM):
                    # make and uv forward the same Ctrl-C again, which must not interrupt the shutdown.
                    signal.signal(stop, signal.SIG_IGN)
        self.stdout.write("Stopped.")

    def _announce(self, network_urls: list[str]) -> None:
        self.stdout.write(f"srsweb is running at {addresses.url_for_commands()}/ (Ctrl-C stops it)")
        if network_urls and not settings.BASE_URL:
            self.stdout.write(f"On your network: {' or '.join(f'{url}/' for url in network_urls)}")
        self.stdout.write(f"Data folder: {settings.DATA_DIR}")
        if not User.objects.filter(is_admin=True).exists():
            self.stdout.write(f"\nOpen this link to create the admin. It works once:\n{links.setup_url()}\n")
        self.stdout.flush()


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        number = getattr(error, "errno", None) or 0
        reason = os.strerror(number).lower() if number > 0 else "no such address or port"
        raise CommandError(
            f"Cannot listen on {host}:{port}: {reason}. Try another --port or --host."
        ) from None
