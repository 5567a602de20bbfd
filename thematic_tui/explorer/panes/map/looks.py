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
_SIZE_STEPS = (0.35, 0.75)  # quantiles of the sizes on show
_ROUND_SIZES = [first * 10**zeros for zeros in range(9) for first in (1, 2, 3, 4, 5, 6, 8)]
_DIVERGING = (("▼", "map_1"), ("▽", "map_1"), ("·", "quiet"), ("△", "map_2"), ("▲", "map_2"))
_RISING = (("·", "quiet"), ("░", "map_5"), ("▒", "map_1"), ("▓", "map_4"), ("█", "map_2"))


class Looks(NamedTuple):
    marks: dict[int, tuple[str, str]]  # a glyph and a colour's name, for each theme
    key: Text


def of_groups(atlas: Atlas, themes: Sequence[int], shown: Sequence[int]) -> Looks:
    """`themes` are rows of the atlas. The steps of size suit those that are `shown`."""
    quantiles = np.quantile([atlas.rows[at].size for at in shown], _SIZE_STEPS)
    middle, large = (bisect_right(_ROUND_SIZES, size) for size in quantiles)
    steps = _ROUND_SIZES[max(middle - 1, 1)], _ROUND_SIZES[max(large - 1, middle, 2)]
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
