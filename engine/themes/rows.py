"""Sparse matrices and their products. Importing SciPy for these would take longer than they do."""

from typing import NamedTuple

import numpy as np

from engine.arrays import Array, gather_rows, offsets, row_of_each
from engine.index import simd
from engine.index.compiled import in_parts, kernel, places
from engine.index.sets import Sets


class Rows(NamedTuple):
    starts: Array  # row i has the places starts[i]:starts[i + 1] of the arrays below
    columns: Array
    values: Array

    @classmethod
    def of(cls, starts: Array, columns: Array, values: Array, kind: type = np.float32) -> "Rows":
        """With the types that the kernels are compiled for."""
        return cls(starts.astype(np.int64), columns.astype(np.uint32), values.astype(kind))

    @classmethod
    def holding(cls, sets: Sets) -> "Rows":
        """Sets × documents, holding ones."""
        return cls.of(sets.starts, sets.docs, np.ones(len(sets.docs)))

    @property
    def height(self) -> int:
        return len(self.starts) - 1

    @property
    def lengths(self) -> Array:
        return np.diff(self.starts)

    def take(self, rows: Array) -> "Rows":
        starts, columns = gather_rows(self.starts, self.columns, rows)
        return Rows(starts, columns, gather_rows(self.starts, self.values, rows)[1])

    def where(self, kept: Array) -> "Rows":
        return Rows(offsets(kept)[self.starts], self.columns[kept], self.values[kept])

    def dense(self, width: int) -> Array:
        table = np.zeros((self.height, width), self.values.dtype)
        table[row_of_each(self.starts), self.columns] = self.values
        return table

    def transposed(self, width: int) -> "Rows":
        starts = offsets(np.bincount(self.columns, minlength=width))
        out = Rows(starts, np.empty_like(self.columns), np.empty_like(self.values))
        _transpose(self, starts.copy(), out)
        return out

    def times(self, table: Array, threads: int = 1) -> Array:
        """The product with a dense table, in single precision."""
        flat = np.empty(table.size + simd.WIDTH, np.float32)  # the last row is read past its end
        flat[: table.size], flat[table.size :] = table.ravel(), 0
        out = np.empty((self.height, table.shape[1]), np.float32)

        def multiply(some: range) -> None:
            _times(self, flat, np.empty(simd.WIDTH, np.float32), out, some.start, some.stop)

        in_parts(multiply, len(out), threads)
        return out

    def times_as_table(self, other: "Rows", width: int) -> Array:
        """As `times_sparse`, where most of the product is filled."""
        out = np.zeros((self.height, width), self.values.dtype)
        _times_as_table(self, other, out)
        return out

    def times_sparse(self, other: "Rows", width: int) -> "Rows":
        """The product with a matrix of this width. No value is negative, and a row's are in no order."""
        meetings = np.diff(offsets(other.starts[1:][self.columns] - other.starts[self.columns])[self.starts])
        room = int(meetings.clip(max=width).sum()) + 1
        out = Rows(np.zeros_like(self.starts), np.empty(room, np.uint32), np.empty(room, self.values.dtype))
        _times_sparse(self, other, np.zeros(width, self.values.dtype), out)
        return Rows(out.starts, out.columns[: out.starts[-1]], out.values[: out.starts[-1]])


@kernel
def _transpose(rows: Rows, free: Array, out: Rows) -> None:
    for row in range(len(rows.starts) - 1):
        for at in places(rows.starts, row):
            to = free[rows.columns[at]]
            out.columns[to], out.values[to], free[rows.columns[at]] = row, rows.values[at], to + 1


@kernel
def _times(rows: Rows, table: Array, lanes: Array, out: Array, first: int, last: int) -> None:
    width = out.shape[1]
    for row in range(first, last):
        for low in range(0, width, simd.WIDTH):
            sums = simd.repeated(np.float32(0))
            for at in places(rows.starts, row):
                added = simd.load(table, np.int64(rows.columns[at]) * width + low)
                sums = simd.plus(sums, simd.times(simd.repeated(np.float32(rows.values[at])), added))
            simd.store(lanes, 0, sums)
            for lane in range(min(simd.WIDTH, width - low)):
                out[row, low + lane] = lanes[lane]


@kernel
def _times_as_table(left: Rows, right: Rows, out: Array) -> None:
    for row in range(len(out)):
        for at in places(left.starts, row):
            for other in places(right.starts, left.columns[at]):
                out[row, right.columns[other]] += left.values[at] * right.values[other]


@kernel
def _times_sparse(left: Rows, right: Rows, sums: Array, out: Rows) -> None:
    for row in range(len(left.starts) - 1):
        met = out.starts[row]
        for at in places(left.starts, row):
            for other in places(right.starts, left.columns[at]):
                column = out.columns[np.uint64(met)] = right.columns[other]
                added = left.values[at] * right.values[other]
                met += (sums[column] == 0) & (added > 0)
                sums[column] += added
        out.starts[row + 1] = met
        for at in places(out.starts, row):
            out.values[at], sums[out.columns[at]] = sums[out.columns[at]], 0
