"""Where jobs run, and the flags that say so."""

import argparse

from msgspec import Struct

from tickwork.hosts.supervision.flags import whole_number

WORKERS_MAX = 1024


class Where(Struct, frozen=True):
    """With no `scheduler`, on this machine: `workers` jobs at once, or one for each core."""

    scheduler: str = ""
    workers: int | None = None
    tls_ca_file: str = ""
    tls_cert: str = ""
    tls_key: str = ""


def add_cluster_flags(parser: argparse.ArgumentParser, workers_min: int = 1) -> None:
    add, count = parser.add_argument_group("where it runs").add_argument, whole_number
    here = "here (default: one a core)" + "; 0 for this process alone" * (not workers_min)
    add("--workers", type=count(workers_min, WORKERS_MAX), metavar="N", help=here)
    add("--scheduler", default="", metavar="ADDRESS", help="on a Dask cluster, as tls://HOST:8786")
    add("--tls-ca-file", default="", metavar="PEM", help="the authority that the cluster trusts")
    add("--tls-cert", default="", metavar="PEM", help="your certificate from that authority")
    add("--tls-key", default="", metavar="PEM", help="its key, unless that is in the same file")


def where_of(flags: argparse.Namespace) -> Where:
    return Where(flags.scheduler, flags.workers, flags.tls_ca_file, flags.tls_cert, flags.tls_key)
