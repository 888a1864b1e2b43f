"""What `tickwork.messages.system` promises on every system."""

import os
import select
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest
from live import until

from tickwork.content.user_files import folder_name, write_atomically
from tickwork.messages.system import files, signals
from tickwork.messages.system.locks import lock, locked_folder, unlock
from tickwork.messages.system.processes import Group
from tickwork.messages.system.terminal import join_command, split_command
from tickwork.messages.system.waking import Bell, Output


def python(code):
    return Group([sys.executable, "-u", "-c", code], stdout=subprocess.PIPE)


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def test_a_lock_bars_another_lock_but_no_reader(tmp_path):
    path = tmp_path / "été"
    first, second = (files.open_file(path, os.O_RDWR | os.O_CREAT) for _ in range(2))
    lock(first)
    files.write_at(first, b"a\n\x1a\r\n", 0)
    with pytest.raises(BlockingIOError):
        lock(second, wait=False)
    assert path.read_bytes() == files.read_at(second, 9, 0) == b"a\n\x1a\r\n"
    unlock(first)
    lock(second, wait=False)
    os.close(first)
    os.close(second)


def test_a_folder_is_free_once_its_holder_is_killed(tmp_path):
    holder = python(
        f"import time, pathlib, {locked_folder.__module__} as locks\n"
        f"with locks.locked_folder(pathlib.Path({str(tmp_path)!r})): print(); time.sleep(99)"
    )
    with holder.leader as process:
        process.stdout.readline()
        with pytest.raises(BlockingIOError), locked_folder(tmp_path, wait=False, shared=True):
            pass
        holder.end()
    with locked_folder(tmp_path):
        pass


def test_a_file_is_replaced_whole_and_its_stamp_changes(tmp_path):
    path = tmp_path / "save"
    write_atomically(path, b"old\n")
    before = files.stamp(path.stat())
    write_atomically(path, b"new\n")
    assert (path.read_bytes(), os.listdir(tmp_path)) == (b"new\n", ["save"])
    assert files.stamp(path.stat()) != before


@pytest.mark.parametrize("name", ["con", "NUL", "com1", "a ", "a.", "a:b", "a\\b", ".."])
def test_any_game_name_makes_a_folder_of_that_name(tmp_path, name):
    (tmp_path / folder_name(name)).mkdir()
    assert os.listdir(tmp_path) == [folder_name(name)]


def test_a_group_takes_its_leaders_children_with_it():
    group = python(
        "import subprocess, sys\n"
        "print(subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(99)']).pid)\n"
        "sys.exit(7)"
    )
    with group.leader as leader:
        child = psutil.Process(int(leader.stdout.readline()))
        assert until(group.status) == group.end() == 7
    until(lambda: is_gone(child))


def test_a_signal_reaches_the_main_thread_of_another_process():
    group = python(
        f"import os, sys, time, {signals.__name__} as signals\n"
        "signals.handle(signals.USER_1, lambda *_: sys.exit(5))\n"
        "print(os.getpid())\n"
        "while True: time.sleep(0.01)"
    )
    with group.leader as leader:
        assert int(leader.stdout.readline()) == leader.pid
        signals.send(leader.pid, signals.USER_1)
        assert until(group.status) == group.end() == 5


@pytest.mark.parametrize("cpu", [False, True])
def test_a_timer_breaks_into_an_endless_loop(cpu):
    def interrupt(*_):
        raise TimeoutError

    deadline = time.perf_counter() + 30
    with pytest.raises(TimeoutError), signals.repeating(interrupt, 0.05, cpu):
        while time.perf_counter() < deadline:
            pass


def test_a_bell_and_an_output_can_be_waited_on():
    bell, output = Bell(), Output()
    both = [bell.file, output.file]
    bell.ring()
    assert select.select(both, [], [], 30)[0] == [bell.file]
    bell.quiet()
    assert output.read() is None
    os.write(output.writer, b"last words")
    os.close(output.writer)
    assert select.select(both, [], [], 30)[0] == [output.file]
    assert [output.read(is_ending=True) for _ in range(2)] == [b"last words", b""]
    bell.close()
    output.close()


def test_a_command_with_this_systems_paths_splits_as_it_was_joined():
    words = [os.path.join("my games", "rain.py"), os.path.join("a", "b"), "#1"]
    assert split_command(join_command(words)) == words
