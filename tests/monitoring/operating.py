"""A small game, and what an operator does to its servers."""

import json
import re
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

from live import until
from prometheus_client.parser import text_string_to_metric_families

FORGERY = '{"level": "error", "event": "forged"}'
# Files in the working folder tell it how to misbehave.
GAME = f"""
import os, time
import tickwork as tw

game = tw.Game("The depot")
game.netplay(players=(1, 2))

while os.path.exists("slow-load"):
    open("loading", "w").close()
    time.sleep(0.01)

@game.system
def misbehave(world: tw.World) -> None:
    with tw.unguarded():
        if world.tick == 2:
            print('two\\n{FORGERY}')
            print(chr(0xE9) * 20_000)
            os.write(1, b'{FORGERY}\\n\\xff')
        if os.path.exists("fail"):
            raise ValueError("no")
        while os.path.exists("hang"):
            pass
"""
PROCESSES = 'extends = "server"\nkernel.placement = "process"\n'
WATCHED = ("--log-format", "json", "--metrics", "0")


def records(run, event=None):
    lines = run.log.split("\n")[:-1]
    return [each for each in map(json.loads, lines) if event in (None, each["event"])]


class Probe:
    def __init__(self, run):
        self._run = run
        self.port = int(run.until(lambda: re.search(r"127.0.0.1:(\d+)/metrics", run.log))[1])

    def get(self, path):
        try:
            url = f"http://127.0.0.1:{self.port}{path}"
            with build_opener(ProxyHandler({})).open(url, timeout=30) as answer:
                return answer.status, answer.read().decode()
        except HTTPError as error:
            with error:
                return error.code, error.read().decode()

    def until_health(self, status, words=""):
        def matches():
            got, text = self.get("/health")
            return got == status and words in text

        self._run.until(matches, f"{status} {words}")

    def metrics(self):
        """By name, with any label's value after a slash."""
        return {
            "/".join([sample.name.removeprefix("tickwork_"), *sample.labels.values()]): sample.value
            for family in text_string_to_metric_families(self.get("/metrics")[1])
            for sample in family.samples
        }

    def until_metric(self, name, least):
        return until(lambda: (now := self.metrics()).get(name, 0) >= least and now, name)
