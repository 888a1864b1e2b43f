import os
import signal
import sys

from tickwork.ops.bench import netplay_hosts


def test_without_root_the_matches_between_hosts_are_skipped(monkeypatch, capsys):
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.setattr(sys, "argv", ["netplay_hosts"])
    assert netplay_hosts.main() == 0
    assert capsys.readouterr().out.startswith("Skipped: network namespaces need Linux, root")
