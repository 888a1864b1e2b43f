"""`tw.Env`."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, SupportsFloat

import numpy as np

from tickwork.hosts.authoring.game import Game
from tickwork.hosts.gym.episode import Bookmark, Episode
from tickwork.hosts.playtest.playtest import Playtest
from tickwork.kernel.errors import WorldError
from tickwork.messages.game import TICKS_PER_SECOND

try:
    import gymnasium
except ModuleNotFoundError:
    raise ModuleNotFoundError('tw.Env needs Gymnasium: pip install "tickwork[gym]"') from None

from gymnasium.envs.registration import EnvSpec

from tickwork.hosts.gym.actions import Actions, actions_of
from tickwork.hosts.gym.observations import Numbers, as_arrays, shape_of, space_of

if TYPE_CHECKING:
    from tickwork.hosts.playtest.photograph import Photographer

Info = dict[str, Any]


class EnvSnapshot(NamedTuple):
    mark: Bookmark
    steps: int


class Env(gymnasium.Env[Any, Any]):
    """A game as a Gymnasium environment. Each function is given its `tw.Playtest`.

    `observe` is the names of components and states, "pixels", or a function. `actions` is the
    names of controls, a list of moves, or a function that lists them. A step's reward is the rise
    in `score`, plus `reward`. `start` plays up to where each episode begins.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": TICKS_PER_SECOND}

    def __init__(
        self,
        game: Game | str | Path,
        *,
        observe: Sequence[str] | Callable[[Playtest], object] | None = None,
        actions: Actions = None,
        score: Callable[[Playtest], SupportsFloat] = lambda play: 0,
        reward: Callable[[Playtest], SupportsFloat] = lambda play: 0,
        done: Callable[[Playtest], object] = lambda play: False,
        start: Callable[[Playtest], object] = lambda play: None,
        player: int = 0,
        level: str | Path | None = None,
        ticks_per_step: int = 4,
        steps_max: int = 10_000,
        entities_max: int = 64,
        moves_max: int = 32,
        render_mode: str | None = None,
    ) -> None:
        options = {name: each for name, each in locals().items() if name not in ("self", "game")}
        _check(options)
        self.play = play = Episode(game, level=level)
        if player not in range(play.game.players):
            raise WorldError(f"player is from 0 to {play.game.players - 1}, not {player!r}")
        play.player, self.render_mode = player, render_mode
        self._score, self._reward, self._done, self._start = score, reward, done, start
        self._ticks, self._steps_max = ticks_per_step, steps_max
        self._photographer: Photographer | None = None
        self._steps: int | None = None
        self._actions = actions_of(play.game, actions, moves_max)
        self._begin(0)
        # What each entry of an action, and of each array of numbers, stands for.
        self.columns = {"actions": self._actions.names}
        self._observe = self._observer(observe, entities_max)
        self._seen = as_arrays(self._observe(play))
        self.action_space, self.observation_space = self._actions.space, space_of(self._seen)
        self.metadata = self.metadata | {"render_fps": max(TICKS_PER_SECOND // self._ticks, 1)}
        # A closure, since Gymnasium makes deep copies of a spec.
        self.spec = EnvSpec("Tickwork-v0", lambda **more: Env(game, **options | more))

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Any, Info]:
        """With a `seed`, the world is that of `tickwork run --seed`."""
        super().reset(seed=seed)
        self._begin(int(self.np_random.integers(2**32)) if seed is None else seed)
        return self._arrive(0)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, Info]:
        """Play one action. Returns the observation, reward, terminated, truncated and info."""
        play, steps, scored = self.play, self._steps_taken(), self._scored
        if (action := np.asarray(action)) not in self.action_space:
            raise WorldError(f"{action!r:.80} is not an action of {self.action_space}")
        try:
            play.take(self._actions.orders(play, action), self._ticks)
        except SystemExit as ending:  # in mid-tick, so there is no new world to look at
            if ending.code:
                raise
            self._steps = None
            return as_arrays(self._seen), 0.0, True, False, {"tick": play.tick}
        seen, info = self._arrive(steps + 1)
        gain = self._scored - scored + _number(self._reward(play), "reward")
        return seen, gain, bool(self._done(play)), steps + 1 >= self._steps_max, info

    def snapshot(self) -> EnvSnapshot:
        """It can be restored any number of times, here or in another `Env` of the same game."""
        return EnvSnapshot(self.play.bookmark(), self._steps_taken())

    def restore(self, snapshot: EnvSnapshot) -> tuple[Any, Info]:
        """Gives what `reset` does."""
        self.play.return_to(snapshot.mark)
        return self._arrive(snapshot.steps)

    def render(self) -> Any:
        """The picture as an array, or None without a `render_mode`."""
        return self._pixels(self.play) if self.render_mode else None

    def close(self) -> None:
        """End the world, and the renderer if there is one."""
        self.play.close()
        if self._photographer:
            self._photographer.close()
        self._photographer = self._steps = None

    def _observer(self, observe: Any, entities_max: int) -> Any:
        if observe == "pixels" or callable(observe):
            return observe if callable(observe) else self._pixels
        numbers = Numbers(self.play, [observe] if type(observe) is str else observe, entities_max)
        self.columns |= numbers.columns
        return numbers

    def _pixels(self, play: Episode) -> np.ndarray:
        self._photographer = self._photographer or play.photographer(play.player)
        return self._photographer.pixels(play.shapes(player=play.player)).copy()

    def _begin(self, seed: int) -> None:
        self.play.begin(seed)
        if self.play.game.lua_scene:  # its first tick makes the world
            self.play.step()
        self._start(self.play)
        self.play.autopilot = False

    def _arrive(self, steps: int) -> tuple[Any, Info]:
        seen = as_arrays(self._observe(self.play))
        if shape_of(seen) != shape_of(self._seen):
            cause = f"it gave the shape {shape_of(self._seen)} at first, and now {shape_of(seen)}"
            raise WorldError(f"observe: {cause}. Pad it to one shape.")
        self._seen, self._steps, self._scored = (
            seen,
            steps,
            _number(self._score(self.play), "score"),
        )
        mask = self._actions.mask(self.play)
        return seen, {"tick": self.play.tick} | ({} if mask is None else {"action_mask": mask})

    def _steps_taken(self) -> int:
        if self._steps is None:
            raise gymnasium.error.ResetNeeded("there is no episode under way. Call `reset` first.")
        return self._steps


def _number(given: SupportsFloat, option: str) -> float:
    if not isinstance(given, SupportsFloat):
        raise WorldError(f"{option}: it returns a number, not {given!r:.80}")
    return float(given)


def _check(options: dict[str, Any]) -> None:
    for name in ("ticks_per_step", "steps_max", "entities_max", "moves_max"):
        if type(options[name]) is not int or options[name] < 1:
            raise WorldError(f"{name} is a whole number from 1, not {options[name]!r}")
    for name in ("score", "reward", "done", "start"):
        if not callable(options[name]):
            raise WorldError(f"{name} is a function of a tw.Playtest, not {options[name]!r:.80}")
    if options["render_mode"] not in (None, "rgb_array"):
        raise WorldError(f'render_mode is None or "rgb_array", not {options["render_mode"]!r}')
