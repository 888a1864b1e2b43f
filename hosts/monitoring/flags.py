"""The flags that `tickwork run` and `tickwork serve` share for their operator."""

import argparse


def host_and_port(text: str) -> tuple[str, int]:
    host, _, port = text.strip().rpartition(":")
    is_bare_ipv6 = ":" in host and not host.startswith("[")
    if is_bare_ipv6 or not (port.isascii() and port.isdigit() and int(port) < 2**16):
        raise argparse.ArgumentTypeError(
            f"{text!r} is not a port from 0 to 65535, HOST:PORT or [IPV6]:PORT"
        )
    return host.strip("[]") or "127.0.0.1", int(port)


def add_monitoring_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--log-format",
        choices=("text", "json"),
        type=str.lower,
        default="text",
        help="json writes one object a line, on standard error",
    )
    parser.add_argument(
        "--metrics",
        type=host_and_port,
        metavar="[HOST:]PORT",
        help="serve /metrics and /health over HTTP; on loopback unless a host is named",
    )
