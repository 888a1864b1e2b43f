import os
import signal

from tickwork.ops.cli import main


def test_without_root_the_matches_between_hosts_say_what_they_need(monkeypatch, capsys):
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.setenv("TICKWORK_GUARD", "off")  # or the command would set it for later tests
    assert main(["bench", "netplay-hosts"]) == 1
    assert "network namespaces need Linux, root" in capsys.readouterr().err
