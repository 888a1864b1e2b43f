"""Which gamepad is whose."""


class Seats:
    """The nth pad seen is player n's, and its place is kept while it is unplugged.

    Pads are known by a number that lasts while they are attached, and by a model (with its serial
    number, if it has one) that outlasts a replug.
    """

    def __init__(self, players: int) -> None:
        self.players = players
        self._models: list[bytes] = []
        self._pads: list[int | None] = []

    def attach(self, pad: int, model: bytes) -> None:
        for place, known in enumerate(self._models):
            if known == model and self._pads[place] is None:
                self._pads[place] = pad
                return
        self._models.append(model)
        self._pads.append(pad)

    def detach(self, pad: int) -> None:
        self._pads[self._pads.index(pad)] = None

    def players_by_pad(self) -> dict[int, int]:
        """Pads beyond the number of players stand in for those that are unplugged."""
        spares = (pad for pad in self._pads[self.players :] if pad is not None)
        seated = [next(spares, None) if pad is None else pad for pad in self._pads[: self.players]]
        return {pad: player for player, pad in enumerate(seated) if pad is not None}
