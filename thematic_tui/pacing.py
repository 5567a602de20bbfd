"""Keeps a held key from drawing more than a slow link can carry."""

_REPEAT_SECONDS = 0.09  # keyboards repeat 15 to 60 times a second; fingers are slower
_BYTES_PER_SECOND = 20_000  # a 256 kbit/s link carries 32,000
_BURST_SECONDS = 0.25


class Pacing:
    def __init__(self) -> None:
        self._key = ""
        self._pressed = 0.0
        self._repeats = 0
        self._sent_until = 0.0  # when such a link would have carried all that has been drawn

    def key_pressed(self, key: str, now: float) -> None:
        repeated = key == self._key and now - self._pressed < _REPEAT_SECONDS
        self._repeats = self._repeats + 1 if repeated else 0
        self._key, self._pressed = key, now

    def is_held(self, key: str, now: float) -> bool:
        return key == self._key and bool(self.held_for(now))

    def held_for(self, now: float) -> float:
        """How long until a held key counts as let go. Zero when no key is held."""
        return max(self._pressed + _REPEAT_SECONDS - now, 0) if self._repeats > 1 else 0

    def drew(self, size: int, now: float) -> None:
        if self.held_for(now):
            self._sent_until = max(self._sent_until, now) + size / _BYTES_PER_SECOND

    def wait(self, now: float) -> float:
        """How long to put off drawing."""
        return max(min(self._sent_until - _BURST_SECONDS - now, self.held_for(now)), 0)
