"""Points in the plane for things whose nearest neighbours are known: t-SNE (van der Maaten and Hinton 2008).

It is plain NumPy because the map must open in a second, and scikit-learn takes that long to import.
"""

import numpy as np

from engine.arrays import Array
from engine.jobs import Job

NEIGHBOURS = 24  # three times the perplexity: those beyond have next to no weight
_PERPLEXITY = 8
_STEPS, _EARLY_STEPS = 160, 40
_EXAGGERATION = 6  # of the attraction in the early steps, which lets clusters gather
_EARLY_MOMENTUM, _MOMENTUM = 0.5, 0.85
_MOST_REPELLING = 400  # beyond so many points, they take turns to repel, so a step costs linear time
_INSIDE_SHARE = 0.95  # the other points would leave a wide and empty margin
_SQUARING = 0.6  # from 0, which leaves t-SNE's disc, to 1, which fills the corners
_BLOCK = 256  # rows of the kernel that stay in the processor's cache


def embed(neighbours: Array, cosines: Array, job: Job) -> Array:
    """Both are points × neighbours. Returns points × 2, which is the same for the same input."""
    count = len(neighbours)
    first, second, affinity = _affinities(neighbours, cosines)
    places = _start(first, second, affinity, count)
    velocity, gains = np.zeros_like(places), np.ones_like(places)
    turns = -(-count // _MOST_REPELLING)
    for step in range(_STEPS):
        job.report("Laying out the map", step, _STEPS)
        is_early = step < _EARLY_STEPS
        pull = _attraction(places, first, second, affinity) * (_EXAGGERATION if is_early else 1)
        gradient = pull - _repulsion(places, slice(step % turns, None, turns))
        gains = np.where(gradient * velocity < 0, gains + 0.2, gains * 0.8).clip(0.01)
        velocity *= _EARLY_MOMENTUM if is_early else _MOMENTUM
        velocity -= gains * gradient * (count / _EXAGGERATION if is_early else count / 2)
        places += velocity
    return _level(places)


def _affinities(neighbours: Array, cosines: Array) -> tuple[Array, Array, Array]:
    """The pairs that attract, each once, with p_ij."""
    count, width = neighbours.shape
    distances = cosines.max(axis=1, keepdims=True) - cosines
    wanted = np.log(min(_PERPLEXITY, max(width / 3, 1)))
    low, high = np.full((count, 1), -4.0), np.full((count, 1), 12.0)
    for _ in range(20):  # bisect for the log of each point's precision
        middle = (low + high) / 2
        scaled = distances * np.exp(middle)
        weights = np.exp(-scaled)
        total = weights.sum(axis=1, keepdims=True)
        is_too_wide = np.log(total) + (weights * scaled).sum(axis=1, keepdims=True) / total > wanted
        low, high = np.where(is_too_wide, middle, low), np.where(is_too_wide, high, middle)
    own = np.arange(count)[:, None]
    codes = np.minimum(own, neighbours) * count + np.maximum(own, neighbours)
    pairs, places = np.unique(codes.ravel(), return_inverse=True)
    affinity = np.bincount(places, (weights / total).ravel()) / (2 * count)
    return pairs // count, pairs % count, affinity.astype(np.float32)


def _start(first: Array, second: Array, affinity: Array, count: int) -> Array:
    """Noise, smoothed along the pairs until only the broadest structure is left."""
    places = np.random.default_rng(0).standard_normal((count, 2)).astype(np.float32)
    degree = np.bincount(first, affinity, count) + np.bincount(second, affinity, count)
    for _ in range(30):
        for axis in places.T:
            around = np.bincount(first, affinity * axis[second], count)
            around += np.bincount(second, affinity * axis[first], count)
            axis[:] = (axis + around / degree) / 2
        places = np.linalg.qr(places - places.mean(axis=0))[0]
    return places


def _attraction(places: Array, first: Array, second: Array, affinity: Array) -> Array:
    x, y = (axis.take(first) - axis.take(second) for axis in np.ascontiguousarray(places.T))
    strength, count = affinity / (1 + x * x + y * y), len(places)
    pulls = (x * strength, y * strength)
    sums = [np.bincount(first, pull, count) - np.bincount(second, pull, count) for pull in pulls]
    return np.stack(sums, axis=1, dtype=np.float32)


def _repulsion(places: Array, repelling: slice) -> Array:
    """One product gives 1 + |yi - yj|², and another sums its inverse square over j."""
    squares, ones = (places * places).sum(axis=1), np.ones(len(places), np.float32)
    left = np.column_stack([places, squares + 1, ones])
    right = np.stack([*(-2 * places.T), ones, squares])[:, repelling].copy()
    weighted = np.column_stack([places, ones])[repelling].copy()
    sums, total = np.empty((len(places), 3), np.float32), -float(len(weighted))  # less each point's own
    for start in range(0, len(places), _BLOCK):
        kernel = left[start : start + _BLOCK] @ right
        np.reciprocal(kernel, out=kernel)
        total += float((kernel @ weighted[:, 2]).sum())
        sums[start : start + _BLOCK] = np.square(kernel, out=kernel) @ weighted
    return (places * sums[:, 2:] - sums[:, :2]) / max(total, 1e-3)


def _level(places: Array) -> Array:
    """Shaped like a page: strays are drawn in, the long side is level, and the corners are used."""
    places = places.astype(np.float64) - places.mean(axis=0)
    radii = np.hypot(*places.T).clip(1e-9)
    edge = np.quantile(radii, _INSIDE_SHARE)
    places *= (np.minimum(radii, edge + (radii - edge) / 4) / radii)[:, None]
    axes = np.linalg.eigh(places.T @ places)[1][:, ::-1]
    turned = places @ axes
    round_ = np.abs(turned) / turned.std(axis=0).clip(1e-9) + 1e-9
    turned *= (np.hypot(*round_.T) / round_.max(axis=1))[:, None] ** _SQUARING
    return turned * np.where(turned[0] > 0, -1, 1)
