"""A run whose services are on other machines, which are network namespaces."""

import subprocess
from contextlib import ExitStack, contextmanager

import pytest
from live import TICKWORK

from tickwork.ops.bench.namespaces import HUB, NoNamespaces, Star, _namespace

ADDRESS = f"tcp://{HUB}:7100"
LISTEN = f'[listen]\naddress = "{ADDRESS}"\nkey = "hub.key_secret"\nallow = ["friend.key"]\n'
# Nobody has this hardware address, so what is sent to it is lost with no error.
NOWHERE = "02:00:00:00:00:01"


class Machines:
    def __init__(self, lab, star):
        self._lab, self._star = lab, star
        assert lab.call("keys", "hub", "friend").status == 0

    def run(self, *words):
        return self._lab.start("run", *words, program=(*self._on("hub"), *TICKWORK))

    def service(self, name, *flags, without=None):
        """On a new machine of that name, where the folder `without` is empty."""
        self._star.add(name)
        hide = ("sh", "-c", 'mount -t tmpfs none "$0" && exec "$@"', without) if without else ()
        keys = ("--key", "friend.key_secret", "--server-key", "hub.key")
        words = ("service", name, "--connect", ADDRESS, *keys, *flags)
        return self._lab.start(*words, program=(*self._on(name), *hide, *TICKWORK))

    @contextmanager
    def cut(self, name, inward=True, outward=True):
        """What goes to that machine, and what comes from it, is lost meanwhile."""
        ends = [("hub", self._star.addresses[name])] * inward + [(name, HUB)] * outward
        for host, far in ends:
            self._ip(host, name, f"neighbour replace {far} lladdr {NOWHERE} nud permanent")
        yield
        for host, far in ends:
            self._ip(host, name, f"neighbour delete {far}")

    def move(self, name, address):
        old = self._star.addresses[name]
        for verb, own in (("add", address), ("delete", old)):
            self._ip("hub", name, f"address {verb} {HUB} peer {own}")
        for verb, own in (("delete", old), ("add", address)):
            self._ip(name, name, f"address {verb} {own} peer {HUB}")
        self._star.addresses[name] = address

    def _on(self, host):
        return "ip", "netns", "exec", _namespace(host)

    def _ip(self, host, name, words):
        wire = f"wire{list(self._star.addresses).index(name) + 1}"
        subprocess.run(["ip", "-n", _namespace(host), *words.split(), "dev", wire], check=True)


@contextmanager
def machines_for(lab):
    with ExitStack() as stack:
        try:
            star = Star(stack)
        except NoNamespaces as error:
            pytest.skip(str(error))
        yield Machines(lab, star)
