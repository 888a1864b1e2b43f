"""Getting a Dask client: of a cluster inside this process, or of a scheduler elsewhere."""

import logging
import os
import socket
import ssl
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import dask
from dask.system import CPU_COUNT
from distributed import Client, Scheduler, Security, SpecCluster, Worker
from distributed.comm import get_address_host_port, inproc, parse_address
from tornado.httpserver import HTTPServer
from tornado.web import Application

from tickwork.hosts.cluster.flags import WORKERS_MAX, Where
from tickwork.messages.errors import ContentError

CONNECT_S = 10
_TLS_FLAGS = "--tls-ca-file, --tls-cert and --tls-key"
_LOCAL_CONFIG = {
    "distributed.worker.profile.enabled": False,
    "distributed.comm.require-encryption": False,
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    # One worker in this very process cannot be lost, though the machine may sleep.
    "distributed.scheduler.worker-ttl": None,
    "distributed.scheduler.idle-timeout": None,
}


class _Portless:
    """Dask serves HTTP even with no dashboard."""

    def start_http_server(self, *given: Any, **named: Any) -> None:
        self.http_server = HTTPServer(Application())


class _Scheduler(_Portless, Scheduler):  # type: ignore[misc]
    pass


class _Worker(_Portless, Worker):  # type: ignore[misc]
    pass


@contextmanager
def connected(where: Where) -> Iterator[Client]:
    with ExitStack() as stack:
        # What goes wrong is raised, in our own words.
        logger = logging.getLogger("distributed")
        stack.callback(logger.setLevel, logger.level)
        logger.setLevel(logging.CRITICAL + 1)
        client = _remote(where) if where.scheduler else _local(where, stack)
        stack.callback(client.close)
        yield client


def _local(where: Where, stack: ExitStack) -> Client:
    """Jobs run in children anyway, so Dask can live here, with no port for anyone to reach."""
    if where.tls_ca_file or where.tls_cert or where.tls_key:
        raise ContentError(f"{_TLS_FLAGS} are for a cluster: name its --scheduler too")
    count = CPU_COUNT if where.workers is None else where.workers
    if not (isinstance(count, int) and 1 <= count <= WORKERS_MAX):
        raise ContentError(f"workers: {count!r} is not a whole number from 1 to {WORKERS_MAX}")
    # Or Dask looks for a route to the internet, only to name the process.
    inproc.global_manager._ip = inproc.global_manager._ip or "127.0.0.1"
    shared = {"protocol": "inproc://", "security": Security(require_encryption=False)}
    worker = {"nthreads": count, "memory_limit": 0, **shared}
    with dask.config.set(_LOCAL_CONFIG):
        cluster = SpecCluster(
            scheduler={"cls": _Scheduler, "options": {"dashboard": False, **shared}},
            workers={0: {"cls": _Worker, "options": worker}},
            security=shared["security"],
        )
        stack.callback(cluster.close)
        return Client(cluster, set_as_default=False)


def _remote(where: Where) -> Client:
    if where.workers is not None:
        raise ContentError("--workers is for this machine. With --scheduler, every worker is used.")
    security = _security(where)
    has_tls = bool(security.tls_ca_file and security.tls_client_cert)
    address = where.scheduler.strip()
    address = address if "://" in address else f"{'tls' if has_tls else 'tcp'}://{address}"
    if parse_address(address)[0] == "tls" and not has_tls:
        raise ContentError(f"{address}: it needs your certificate. Give {_TLS_FLAGS}.")
    if parse_address(address)[0] == "tcp" and security.require_encryption:
        raise ContentError(f"{address}: that is not encrypted. Write it as tls://HOST:PORT.")
    try:
        return Client(
            address,
            security=security,
            timeout=CONNECT_S,
            set_as_default=False,
            direct_to_workers=False,
        )
    except (OSError, ValueError, RuntimeError) as error:
        raise ContentError(f"{address}: {_why_not(address, error)}") from None


def _security(where: Where) -> Security:
    """Dask's own configuration gives what the flags do not."""
    given = {
        "tls_ca_file": where.tls_ca_file,
        "tls_client_cert": where.tls_cert,
        "tls_client_key": where.tls_key,
    }
    files = {name: os.path.expanduser(file) for name, file in given.items() if file}
    for file in files.values():
        if not (os.path.isfile(file) and os.access(file, os.R_OK)):
            raise ContentError(f"{file}: there is no such file, or you may not read it")
    security = Security(**files)
    if files and not (security.tls_ca_file and security.tls_client_cert):
        raise ContentError("TLS needs both --tls-ca-file and --tls-cert")
    try:
        security.get_connection_args("client")
    except OSError as error:
        raise ContentError(
            f"{', '.join(files.values()) or 'the TLS files that Dask is set to'}: they must be "
            f"PEM files, with the key that belongs to the certificate ({error.strerror})"
        ) from None
    return security


def _why_not(address: str, error: Exception) -> str:
    """Dask retries until its time is up, so what it raises seldom has the cause."""
    if isinstance(error, ValueError):
        return "that is no scheduler's address. Write it as tls://HOST:PORT."
    if isinstance(error.__cause__, ssl.SSLCertVerificationError):
        return "its certificate is out of date, or not from the authority in --tls-ca-file."
    try:
        socket.create_connection(get_address_host_port(address), timeout=2).close()
    except OSError as refusal:
        return (
            f"no scheduler answers ({refusal.strerror or refusal}). Check the address and any "
            "firewall, and that `dask scheduler` runs there."
        )
    return (
        "it did not answer as a scheduler. Check that both ends use TLS or neither, and that "
        "--tls-cert is from the authority that the scheduler trusts."
    )
