"""The socket is opened before the server starts, so that its port is known and a printed link works at once."""

import errno
import os
import socket

import uvicorn
from starlette.types import ASGIApp

from forge.model.errors import ForgeError
from forge.text.display import one_line

_GRACE_SECONDS = 10


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:  # TypeError is for a name that cannot be encoded
        number = getattr(error, "errno", None) or 0
        if number == errno.EADDRINUSE:
            hint = "Stop the program that uses it, or choose another port with `--port` (0 picks a free one)."
            raise ForgeError("port-in-use", f"Port {port} is in use.", hint) from None
        reason = os.strerror(number) if number > 0 else "no such address"
        message = f"Forge cannot listen on {one_line(host, 80)}, port {port}: {reason}."
        raise ForgeError("cannot-listen", message, "Check `--host` and `--port`.") from None
    # Connections inherit this. Without it, each response on a keep-alive connection waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    """The server's URL for a browser on this machine."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def run_server(app: ASGIApp, listener: socket.socket) -> None:
    config = uvicorn.Config(
        app,
        log_level="warning",
        access_log=False,  # the log would contain the token of each sign-in link
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    uvicorn.Server(config).run([listener])
