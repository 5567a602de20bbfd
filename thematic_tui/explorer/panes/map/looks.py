"""The marks of the map. Whatever a colour says of growth or of a share, a glyph says too."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from rich.text import Text

from engine.figures.atlas import NO_GROUP, Atlas
from engine.figures.shading import Shading
from thematic_tui.colours import styled

_GROUP_COLOURS = tuple(f"map_{number}" for number in range(1, 7))
_SIZE_GLYPHS = ("·", "•", "●")
_SIZE_STEPS = (0.35, 0.8)  # quantiles of the sizes on show
_DIVERGING = (("▼", "map_1"), ("▽", "map_1"), ("·", "quiet"), ("△", "map_2"), ("▲", "map_2"))
_RISING = (("·", "quiet"), ("◔", "map_5"), ("◑", "map_1"), ("◕", "map_4"), ("●", "map_2"))


class Looks(NamedTuple):
    marks: dict[int, tuple[str, str]]  # a glyph and a colour's name, for each theme
    key: Text


def of_groups(atlas: Atlas, themes: Sequence[int], shown: Sequence[int]) -> Looks:
    """`themes` are rows of the atlas. The steps of size suit those that are `shown`."""
    quantiles = np.quantile([atlas.rows[at].size for at in shown], _SIZE_STEPS)
    large = max(_rounded_down(quantiles[1]), 4)
    steps = max(_rounded_down(min(quantiles[0], large / 2)), 2), large
    colours = [_GROUP_COLOURS[tint % len(_GROUP_COLOURS)] for tint in atlas.tints(len(_GROUP_COLOURS))]
    marks = {
        at: (
            _SIZE_GLYPHS[bisect_right(steps, atlas.rows[at].size)],
            "quiet" if atlas.homes[at] == NO_GROUP else colours[atlas.homes[at]],
        )
        for at in themes
    }
    small, medium, big = _SIZE_GLYPHS
    return Looks(
        marks, styled(f"{big} {steps[1]:,}+ records  {medium} {steps[0]:,}+  {small} fewer", "quiet")
    )


def of_shading(shading: Shading) -> Looks:
    steps = _DIVERGING if shading.is_diverging else _RISING
    parts = (
        Text.assemble(styled(*mark), styled(f" {words}", "quiet"))
        for mark, words in zip(steps, shading.steps, strict=True)
    )
    return Looks({at: steps[step] for at, step in enumerate(shading.of_rows)}, Text("  ").join(parts))


def _rounded_down(size: float) -> int:
    """To its first digit."""
    digits = str(int(size))
    return int(digits[0].ljust(len(digits), "0"))
