"""Why a connection failed, in our own words: a library's text may quote a URL or a password."""

import socket
import ssl
from collections.abc import Iterator
from dataclasses import dataclass

import httpx

from covel_desktop.i18n import tr


@dataclass(frozen=True)
class ConnectionFailure:
    reason: str
    advice: str
    refused_or_dropped: bool = False
    """The only connection failures that the game retries."""
    timed_out: bool = False


def explain_connection_failure(error: httpx.HTTPError) -> ConnectionFailure:
    causes = list(_causes(error))
    check_network = tr("Check the address, your network and any proxy.")
    if isinstance(error, httpx.TimeoutException):
        return ConnectionFailure(tr("The connection timed out."), check_network, timed_out=True)
    if isinstance(error, httpx.ProxyError):
        return ConnectionFailure(
            tr("The proxy did not pass the request on."),
            tr("Check that the proxy is running, and its address and password."),
        )
    if any(isinstance(cause, ssl.SSLError) for cause in causes):
        return ConnectionFailure(
            tr("A secure connection could not be made."),
            tr("Check that the server uses https:// and has a certificate this computer trusts."),
        )
    if any(isinstance(cause, socket.gaierror) for cause in causes):
        return ConnectionFailure(tr("Its name could not be found."), check_network)
    if any(isinstance(cause, ConnectionRefusedError) for cause in causes):
        return ConnectionFailure(
            tr("The connection was refused."),
            tr("Check that the server is running, and that the address and port are right."),
            refused_or_dropped=True,
        )
    if isinstance(error, httpx.NetworkError):
        return ConnectionFailure(
            tr("The connection was lost."), check_network, refused_or_dropped=True
        )
    return ConnectionFailure(tr("What came back is not a valid HTTP reply."), check_network)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__
