"""Running a service on another machine than its kernel, and the keys for it."""

import argparse
import os
from pathlib import Path

from zmq.auth.certs import create_certificates

from tickwork.launch.profile import load_profile
from tickwork.messages.endpoints import Keys
from tickwork.messages.errors import ContentError, suggest
from tickwork.messages.loop import Connection
from tickwork.messages.protocol import Hello
from tickwork.messages.service import make_service


def serve(flags: argparse.Namespace) -> int:
    built_in = {name: spec.handler for name, spec in load_profile("desktop").services.items()}
    handler = flags.service_class or built_in.get(flags.name)
    if handler is None:
        raise ContentError(f"{flags.name} needs --handler. {suggest(flags.name, built_in)}")
    keys: tuple[Keys, Keys] | tuple[()] = ()
    if flags.key and flags.server_key:
        keys = (Keys.load(flags.key, secret=True), Keys.load(flags.server_key, secret=False))
    service = make_service(handler)
    Connection(service, Hello(flags.name, service.kind), flags.connect, keys).run()
    return 0


def make_keys(flags: argparse.Namespace) -> int:
    for stem in map(Path, flags.names):
        if any(Path(f"{stem}{suffix}").exists() for suffix in (".key", ".key_secret")):
            raise ContentError(f"{stem}.key or its secret exists already. Choose another name.")
        usual = os.umask(0o077)
        try:
            stem.parent.mkdir(parents=True, exist_ok=True)
            public, secret = create_certificates(stem.parent, stem.name)
        except OSError as error:
            raise ContentError(f"{stem}.key: {error.strerror}") from None
        finally:
            os.umask(usual)
        print(f"{public} is to share; {secret} stays on its machine")
    return 0
