"""A scratch machine, booted by the real systemd, with Tickwork in /opt/tickwork.

It has its own users, /etc, /var, processes and loopback. Of this machine it sees only programs,
which it cannot write to.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import mkdtemp

import psutil
import pytest
from live import TIMEOUT_S, until
from packs.kit import write

from manual.pages import ROOT
from manual.scratch import LIBRARIES

UNITS = "/lib/systemd/system"
VERSION = "python{}.{}".format(*sys.version_info)
ADMIN = 1000
# Until its root is changed, the first process still sees this machine's /run.
BOOTED = ("opt/checkout", "run/systemd/journal/stdout")
# No other unit is there, so nothing starts that would set up hardware or the kernel.
KEPT_UNITS = (
    "sysinit.target", "basic.target", "multi-user.target", "network-online.target",
    "systemd-journald.service", "systemd-journald.socket",
)  # fmt: skip
POWERS = (
    "AUDIT_WRITE", "CHOWN", "DAC_OVERRIDE", "DAC_READ_SEARCH", "FOWNER", "FSETID", "KILL", "MKNOD",
    "SETGID", "SETPCAP", "SETUID", "SYS_ADMIN", "SYS_CHROOT", "SYS_PTRACE", "SYS_RESOURCE",
)  # fmt: skip
FILES = {
    "etc/passwd": f"root:x:0:0::/root:/bin/sh\nadmin:x:{ADMIN}:{ADMIN}::/:/bin/sh\n",
    "etc/group": f"root:x:0:\nadmin:x:{ADMIN}:\n",
    "etc/hosts": "127.0.0.1 localhost scratch\n",
    "etc/machine-id": "1" * 32 + "\n",
    "etc/sudoers": "admin ALL=(ALL) NOPASSWD: ALL\n",
    "etc/pam.d/other": "account required pam_permit.so\nsession required pam_permit.so\n"
    "auth required pam_permit.so\n",
    "etc/ld.so.conf": "/opt/python/lib\n",
    "etc/systemd/journald.conf": "[Journal]\nReadKMsg=no\nAudit=\n",
    "etc/systemd/system/sysinit.target.d/log.conf": "[Unit]\nWants=systemd-journald.service\n",
    "opt/tickwork/pyvenv.cfg": "home = /opt/python/bin\n",
    f"opt/tickwork/lib/{VERSION}/site-packages/all.pth": "/opt/checkout\n/opt/site-packages\n",
}  # fmt: skip


class Machine:
    def __init__(self, pid):
        self._enter = ["nsenter", f"--target={pid}", "--mount", "--pid", "--net", "--uts", "--ipc"]

    def call(self, *words, user=ADMIN):
        """In the checkout, and by default as a user who may sudo."""
        who = [f"--setuid={user}", f"--setgid={user}", "--root", "--wdns=/opt/checkout"]
        variables = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin"}
        options = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
        command = [*self._enter, *who, *words]
        return subprocess.run(command, env=variables, timeout=TIMEOUT_S, **options)

    def output(self, *words, user=ADMIN):
        done = self.call(*words, user=user)
        assert done.returncode == 0, f"{shlex.join(words)}:\n{done.stderr}\n{self._journal()}"
        return done.stdout

    def _journal(self):
        return self.call("journalctl", "--lines=40", "-o", "cat", user=0).stdout


@contextmanager
def booted(folder):
    with ExitStack() as stack:
        group = _new_cgroup(stack)
        stack.callback(os.umask, os.umask(0o022))  # its other users must read what is made here
        _furnish(folder)
        info = stack.enter_context((told := folder / "info.json").open("w"))
        join = ["sh", "-c", 'echo 0 > "$0"/cgroup.procs && exec "$@"', group]
        box = ["bwrap", "--info-fd", str(info.fileno()), *_walls(), *_mounts(folder, group)]
        boot = ["sh", "-c", "ldconfig -X && exec /lib/systemd/systemd --unit=multi-user.target"]
        variables = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "container": "bwrap"}
        keeper = subprocess.Popen([*join, *box, *boot], env=variables, pass_fds=[info.fileno()])
        stack.callback(keeper.wait)
        stack.callback(keeper.kill)

        def booted_pid():
            assert keeper.poll() is None, "it did not boot"
            found = re.search(r'"child-pid": (\d+),', told.read_text())
            is_up = found and all(Path(f"/proc/{found[1]}/root", each).exists() for each in BOOTED)
            return is_up and int(found[1])

        pid = until(booted_pid, "systemd")
        # Its keeper then reaps it, and with it goes every process of the machine.
        stack.callback(keeper.wait, TIMEOUT_S)
        stack.callback(psutil.Process(pid).kill)
        machine = Machine(pid)
        machine.output("mount", "-o", "remount,bind,ro,suid", "/usr", user=0)  # for sudo
        yield machine


def _new_cgroup(stack):
    """systemd makes its own beneath this one, which lies beneath ours."""
    mounts = [each.mountpoint for each in psutil.disk_partitions(True) if each.fstype == "cgroup2"]
    if os.geteuid() or not mounts or not os.access(mounts[0], os.W_OK):
        pytest.skip("booting systemd needs root, and cgroups that it may write to")
    ours = Path("/proc/self/cgroup").read_text().rpartition("0::")[2].strip()
    group = mkdtemp(prefix="tickwork-test-", dir=mounts[0] + ours)
    stack.callback(_remove_cgroup, group)
    return group


def _remove_cgroup(group):
    for each, _, _ in os.walk(group, topdown=False):
        os.rmdir(each)


def _furnish(folder):
    script = Path(sys.executable).with_name("tickwork").read_text()
    write(folder, FILES | {"opt/tickwork/bin/tickwork": f"#!/opt/tickwork/bin/python\n{script}"})
    (folder / "opt/tickwork/bin/tickwork").chmod(0o755)
    (folder / "opt/tickwork/bin/python").symlink_to(f"/opt/python/bin/{VERSION}")
    for name in ("var/tmp", "units"):
        (folder / name).mkdir(parents=True)
    for name in KEPT_UNITS:
        shutil.copy(f"{UNITS}/{name}", folder / "units")


def _walls():
    own = [f"--unshare-{each}" for each in ("pid", "net", "uts", "ipc", "cgroup")]
    powers = [word for each in POWERS for word in ("--cap-add", f"CAP_{each}")]
    start = ["--as-pid-1", "--die-with-parent", "--new-session", "--hostname", "scratch"]
    return [*own, *start, "--cap-drop", "ALL", *powers]


def _mounts(folder, group):
    """Python and the checkout are moved, since the unit may see nothing in a user's home."""
    seen = {
        "/usr": "/usr", "/sys": "/sys", f"/usr{UNITS}": folder / "units", "/opt/checkout": ROOT,
        "/opt/python": sys.base_prefix, "/opt/site-packages": LIBRARIES,
    }  # fmt: skip
    mounts = [("--bind", folder / name, f"/{name}") for name in ("etc", "opt", "var")]
    mounts += [("--tmpfs", "/run"), ("--symlink", "../run", "/var/run")]
    mounts += [("--ro-bind", source, place) for place, source in seen.items()]
    mounts += [("--symlink", f"usr/{name}", f"/{name}") for name in ("bin", "sbin", "lib", "lib64")]
    mounts += [("--tmpfs", "/usr/lib/systemd/system-generators"), ("--dir", "/tmp")]
    mounts += [("--proc", "/proc"), ("--ro-bind", "/proc/sys", "/proc/sys"), ("--dev", "/dev")]
    mounts += [("--bind", group, "/sys/fs/cgroup")]
    return [str(word) for mount in mounts for word in mount]
