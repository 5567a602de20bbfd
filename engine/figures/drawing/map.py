"""The map of the themes."""

from collections.abc import Iterator
from math import floor, log10, sqrt

import numpy as np
from scipy.spatial import KDTree

from engine.arrays import Array
from engine.figures import shading
from engine.figures.atlas import NO_GROUP, Atlas, atlas_of, spread_out
from engine.figures.brief import Brief, NothingToDrawError
from engine.figures.drawing.lettering import LINE, SIZE, SMALL, SMALL_LINE, width_of, wrapped
from engine.figures.drawing.palette import DISTINCT, DIVERGING, FAINT, QUIET, RISING
from engine.figures.drawing.sheet import MARGIN, Legend, LegendEntry, Sheet, note_of
from engine.figures.text import first_clauses

_ASPECT = 0.72
_NUDGES, _BORDER = 40, 22.0
_EVENNESS = 0.5  # of a selection, whose few strays would crowd the rest into a corner
_INKED_SHARE = 0.24  # of the map, which the themes' marks cover between them
_LARGEST_MARK, _SMALLEST_MARK = 34.0, 1.8  # across, in points
_NAME_WIDTH, _NAME_GAP = 84.0, 2.5
_LEAST_NAMED = 0.01  # of the largest theme. Among chosen records, many themes have only one or two
_MOST_TRIED = 300  # names, largest theme first
_OPACITY = 0.58  # so that a name reads over a mark
# Shapes tell groups apart once the colours are used up. Each has the size that gives it a circle's area.
_SHAPES = {"o": 1.0, "s": 0.886, "D": 0.886, "^": 1.253}
_NOTE = "Themes that use like words lie together; the directions mean nothing."


def draw(brief: Brief, width: float) -> Sheet:
    atlas = atlas_of(brief.catalog, brief.numbers, brief.job)
    if not atlas.rows:
        raise NothingToDrawError("No theme holds any of these records.")
    title, entries, classes = _colouring(brief, atlas)
    inner, sizes = width - 2 * MARGIN, np.array([row.size for row in atlas.rows])
    height = inner * max(_ASPECT, 240 / inner)
    area = min(_INKED_SHARE * inner * height / sizes.sum(), _LARGEST_MARK**2 / sizes.max())
    across = np.sqrt(area * sizes).clip(_SMALLEST_MARK)
    legend, note = Legend(title, list(entries.values()), inner), note_of(brief, width, _NOTE)
    key_height = max(across.max(), LINE) + MARGIN
    foot = key_height + legend.height + MARGIN + len(note) * SMALL_LINE
    sheet = Sheet(
        width, height + foot + 3 * MARGIN, f"A map of {len(sizes):,} themes. The largest are named."
    )

    axes = sheet.axes_at(MARGIN, MARGIN, inner, height)
    axes.set(xlim=(0, inner), ylim=(0, height), xticks=[], yticks=[])
    for spine in axes.spines.values():
        spine.set(visible=True, color=FAINT)
    room, evenness = np.array([inner, height]), 0 if brief.numbers is None else _EVENNESS
    points = _apart(_BORDER + spread_out(atlas.points, evenness) * (room - 2 * _BORDER), across / 2, room)
    order = np.argsort(-sizes, kind="stable")
    for shape, scale in _SHAPES.items():
        if some := [at for at in order.tolist() if entries[classes[at]].look["marker"] == shape]:
            colours = [entries[classes[at]].look["markerfacecolor"] for at in some]
            (xs, ys), areas = points[some].T, (across[some] * scale) ** 2
            axes.scatter(
                xs, ys, areas, colours, marker=shape, alpha=_OPACITY, edgecolors="white", linewidths=0.3
            )
    for lines, x, y, size in _names(atlas, points, across, order, (inner, height)):
        axes.text(x, y, "\n".join(lines), size=size, ha="center", va="center", linespacing=1.05)

    top = height + 2 * MARGIN
    _put_sizes(sheet, top + key_height / 2 - 2, int(sizes.max()), area)
    legend.put(sheet, MARGIN, top + key_height)
    sheet.write_note(note)
    return sheet


def _colouring(brief: Brief, atlas: Atlas) -> tuple[str, dict[int, LegendEntry], list[int]]:
    """The legend's title and entries, and the entry of each theme."""
    if brief.colour.lower() in ("", shading.GROUPS, "group"):
        tints, shapes = atlas.tints(len(DISTINCT)), list(_SHAPES)
        homes = [home if home < len(DISTINCT) * len(shapes) else NO_GROUP for home in atlas.homes]
        entries = {}
        for home in sorted({*homes} - {NO_GROUP}):
            shape, colour = divmod(tints[home], len(DISTINCT))
            entries[home] = _entry(atlas.groups[home].name, DISTINCT[colour], shapes[shape])
        if NO_GROUP in homes:
            entries[NO_GROUP] = _entry("Other themes", "#aaaaaa")
        return "Groups", entries, homes
    shades = _shades(brief, atlas)
    colours = DIVERGING if shades.is_diverging else RISING
    return shades.title, dict(enumerate(map(_entry, shades.steps, colours))), shades.of_rows


def _shades(brief: Brief, atlas: Atlas) -> shading.Shading:
    if brief.colour.lower() == shading.GROWTH:
        return shading.by_growth(atlas.rows)
    labelling, is_chosen = brief.labelling, np.zeros(brief.catalog.corpus.capacity, bool)
    is_chosen[brief.records] = True
    sets = [members[is_chosen[members]] for members in map(labelling.members, (row.id for row in atlas.rows))]
    if brief.colour.lower() == shading.SCREENING:
        return shading.by_screening(sets, brief.seen)
    labelling.prepare(brief.job, brief.focus or None)
    return shading.by_label(sets, labelling, brief.colour, brief.focus or None)


def _entry(text: str, colour: str, shape: str = "o") -> LegendEntry:
    look = {"marker": shape, "markersize": 7 * _SHAPES[shape], "markerfacecolor": colour, "alpha": _OPACITY}
    return LegendEntry(text, look | {"linestyle": "", "markeredgewidth": 0})


def _apart(points: Array, radii: Array, room: Array) -> Array:
    """Nudged so that no mark hides another. The smaller of two gives way."""
    points = points + np.random.default_rng(0).normal(0, 0.01, points.shape)  # some coincide
    for _ in range(_NUDGES):
        one, other = _near_pairs(points, radii)
        gaps = points[one] - points[other]
        distances = np.hypot(*gaps.T)
        overlaps = (radii[one] + radii[other] - distances).clip(0) / distances.clip(1e-6)
        yields = radii[other] ** 2 / (radii[one] ** 2 + radii[other] ** 2)
        for rows, shares in (one, yields), (other, yields - 1):
            np.add.at(points, rows, gaps * (0.6 * overlaps * shares)[:, None])
        points = points.clip(radii[:, None] + 1, room - radii[:, None] - 1)
    return points


def _near_pairs(points: Array, radii: Array) -> tuple[Array, Array]:
    """Each once, among them all that overlap."""
    around = KDTree(points).query_ball_point(points, 2 * radii, return_sorted=True)
    one, other = np.repeat(np.arange(len(points)), list(map(len, around))), np.concatenate(around).astype(int)
    is_first = (radii[one] > radii[other]) | ((radii[one] == radii[other]) & (one < other))
    return one[is_first], other[is_first]


def _names(
    atlas: Atlas, points: Array, across: Array, order: Array, room: tuple[float, float]
) -> Iterator[tuple[list[str], float, float, float]]:
    """Each lies on its theme's mark, or just above or below it, and clear of every other name."""
    taken = np.zeros((0, 4))
    leaders = {atlas.homes[at]: at for at in reversed(order.tolist())}.values()
    firsts = [at for at in order.tolist() if at in leaders]  # so that no group goes without a name
    for at in dict.fromkeys(firsts + order[:_MOST_TRIED].tolist()):
        if atlas.rows[at].size < _LEAST_NAMED * atlas.rows[order[0]].size:
            continue
        size = SIZE if across[at] > across.max() / 2 else SMALL
        name = first_clauses(atlas.rows[at].name, lambda text: len(wrapped(text, _NAME_WIDTH)) <= 2)
        lines = wrapped(name, _NAME_WIDTH, size, most=3)
        half_width, half_height = max(width_of(line, size) for line in lines) / 2, len(lines) * size * 0.6
        x = min(max(points[at, 0], half_width + _NAME_GAP), room[0] - half_width - _NAME_GAP)
        shift = half_height + across[at] / 4
        # A small mark would be lost under its name. It is named only where there is room beside it.
        is_small = across[at] < 1.5 * size
        for y in points[at, 1] + np.array([shift + 1, -shift - 1] if is_small else [0, shift, -shift]):
            box = np.array([x - half_width, y - half_height, x + half_width, y + half_height])
            meets = (taken[:, :2] < box[2:] + _NAME_GAP).all(axis=1) & (
                taken[:, 2:] > box[:2] - _NAME_GAP
            ).all(axis=1)
            covers = ((points > box[:2]) & (points < box[2:])).all(axis=1) & (across > across[at])
            if not meets.any() and not covers.any() and box[1] > 0 and box[3] < room[1]:
                taken = np.vstack([taken, box])
                yield lines, x, y, size
                break


def _put_sizes(sheet: Sheet, middle: float, largest: int, area: float) -> None:
    top = 10 ** floor(log10(largest))
    top *= next(step for step in (5, 2, 1) if step * top <= largest)
    sheet.write(MARGIN, middle - SMALL * 0.6, ["Records"], SMALL, weight="bold")
    x = MARGIN + width_of("Records", SMALL, bold=True) + 2 * MARGIN
    for count in sorted({top, top // 5, top // 20} - {0}):
        if (across := sqrt(area * count)) >= _SMALLEST_MARK:
            look = {"markerfacecolor": "none", "markeredgecolor": QUIET, "markeredgewidth": 0.5}
            sheet.mark([x + across / 2], [middle], marker="o", markersize=across, **look)
            sheet.write(x + across + 3, middle - SMALL * 0.6, [f"{count:,}"], SMALL)
            x += across + width_of(f"{count:,}", SMALL) + 3 * MARGIN
