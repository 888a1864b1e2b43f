"""The template's life in a session of tests."""

import os
import socket

import pytest

from warm import template
from warm.asking import Asker


class Warm:
    def __init__(self, config):
        self._is_wanted = not config.getoption("cold")
        # A worker has a long session ahead, which repays loading the compiled systems too.
        self._is_worker = hasattr(config, "workerinput")
        self._variables = dict(os.environ)
        self._started = None
        self._asker = Asker(self._connect, self._variables)
        self._asker.is_on = False
        self._asker.install()

    def _start(self):
        self._started = self._started or template.start(self._variables, self._is_worker)
        return self._started[0]

    def _connect(self):
        channel = self._start()
        assert channel.recv(1, socket.MSG_PEEK), "the template ended. --cold does without it."
        return channel

    @pytest.hookimpl(wrapper=True)
    def pytest_collection(self):
        """So that no test's time limit has to allow for a first compile."""
        if not (self._is_worker and self._is_wanted):
            return (yield)
        self._start()
        collected = yield
        self._connect()
        return collected

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item):
        self._asker.is_on = self._is_wanted and not item.get_closest_marker("cold")
        return (yield)

    def pytest_unconfigure(self):
        if self._started:
            channel, process = self._started
            channel.close()
            process.kill()
            process.wait()
