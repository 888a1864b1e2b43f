"""`labels`: 1,000 texts that all change every frame, from the draw function to the GPU's queue."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import count
from statistics import median
from typing import Any

from font_source_sans_pro import font_files_ttf

import tickwork as tw
from tickwork.messages.codec import Codec
from tickwork.messages.game import GameInfo
from tickwork.messages.notices import Notices
from tickwork.messages.protocol import Frame
from tickwork.ops.bench.measure import Row, row
from tickwork.services.render.gpu import open_gpu
from tickwork.services.render.painter import Painter
from tickwork.services.render.playback import Playback
from tickwork.services.render.target import Offscreen

LABELS = 1000
_SIZE, _TEXT_SIZE = (1920, 1080), 16
_ROUNDS, _FRAMES = 9, 20
_PLACES = [(number % 20 * 96, number // 20 * 21) for number in range(LABELS)]


class _NoHost:
    def ask(self, query: object) -> Any:
        raise AssertionError("the game has no files")

    def beat(self) -> None:
        pass


def _labels(word: str, frame: int) -> Iterator[tuple[str, tuple[int, int]]]:
    """No text ever comes twice."""
    return ((f"{word} {number}", at) for number, at in enumerate(_PLACES, frame * LABELS))


def _ours(word: str, painter: Painter, target: Offscreen) -> Callable[[], None]:
    game, frames = tw.Game("bench", size=_SIZE), count()

    @game.draw
    def draw(screen: tw.Screen) -> None:
        for text, at in _labels(word, next(frames)):
            screen.text(text, at, _TEXT_SIZE)

    world, codec, playback = game.world(), Codec(Frame), Playback(paced=False)

    def frame() -> None:
        sent = codec.encode(Frame(drawing=game.screen(world).shapes))
        playback.push(codec.decode(sent), 0)
        painter.paint(playback.newest, target.texture)
        open_gpu().wait()

    return frame


def _pygame(word: str) -> Callable[[], None]:
    os.environ["PYGAME_HIDE_SUPPORT_PROMPT"] = "1"
    import pygame

    pygame.font.init()
    font = pygame.font.Font(font_files_ttf["SourceSansPro"], _TEXT_SIZE)
    surface, frames = pygame.Surface(_SIZE), count()

    def frame() -> None:
        for text, at in _labels(word, next(frames)):
            surface.blit(font.render(text, True, (255, 255, 255)), at)

    return frame


def _cpu_ms(frame: Callable[[], None]) -> float:
    """Of this thread, as a software adapter rasterises on others."""
    frame()
    began_s = time.thread_time()
    for _ in range(_FRAMES):
        frame()
    return 1000 * (time.thread_time() - began_s) / _FRAMES


def labels() -> Iterator[Row]:
    """Plain labels, then labels that each have a word with a ligature."""
    gpu, game = open_gpu(), GameInfo(name="bench", size=_SIZE)
    with (
        closing(Painter(gpu, game, _NoHost(), Notices())) as painter,
        closing(Offscreen(gpu, _SIZE)) as target,
    ):
        for name, word in ("labels", "hp"), ("labels-shaped", "fluff"):
            sides = _ours(word, painter, target), _pygame(word)
            rounds = [[_cpu_ms(side) for side in sides] for _ in range(_ROUNDS)]
            ours_ms, peer_ms = map(median, zip(*rounds, strict=True))
            yield row(name, ours_ms, "pygame-ce", peer_ms)
