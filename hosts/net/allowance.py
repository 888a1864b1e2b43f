"""A bound on a rate, which lets a short burst through."""


class Allowance:
    """It grows by `rate` for each unit of time, up to `burst`."""

    def __init__(self, rate: float, burst: float) -> None:
        self._rate, self._burst = rate, burst
        self._left, self._when = burst, float("-inf")

    def has(self, amount: float, now: float) -> bool:
        if now > self._when:
            self._left = min(self._left + (now - self._when) * self._rate, self._burst)
            self._when = now
        return self._left >= amount

    def spend(self, amount: float, now: float) -> bool:
        """False, with nothing spent, if there is too little."""
        if enough := self.has(amount, now):
            self._left -= amount
        return enough
