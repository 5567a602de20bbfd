"""Many short texts as two arrays."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from engine.arrays import Array, gather_rows, offsets

NEWLINE = ord("\n")


class Lines(NamedTuple):
    starts: Array
    content: Array  # UTF-8, with a newline after each text

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Lines":
        return cls.read("".join(text.replace("\n", " ") + "\n" for text in texts).encode(errors="replace"))

    @classmethod
    def read(cls, content: bytes) -> "Lines":
        array = np.frombuffer(bytearray(content), np.uint8)
        return cls(np.append(0, np.flatnonzero(array == NEWLINE) + 1), array)

    @classmethod
    def joined(cls, parts: Sequence["Lines"]) -> "Lines":
        lengths = np.concatenate([np.diff(part.starts) for part in parts])
        return cls(offsets(lengths), np.concatenate([part.content for part in parts]))

    def take(self, rows: Array) -> "Lines":
        return Lines(*gather_rows(self.starts, self.content, rows))

    def texts(self) -> list[str]:
        return self.content.tobytes().decode().split("\n")[:-1]
