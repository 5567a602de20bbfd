"""Sets of records that are one paper."""


class Groups:
    """Two records that were parted never come into one set."""

    def __init__(self) -> None:
        self._sets: dict[int, set[int]] = {}
        self._parted: dict[int, set[int]] = {}

    def members(self, record: int) -> set[int]:
        return self._sets.setdefault(record, {record})

    def part(self, one: int, other: int) -> None:
        self._parted.setdefault(one, set()).add(other)
        self._parted.setdefault(other, set()).add(one)

    def join(self, one: int, other: int) -> bool:
        small, large = sorted(map(self.members, (one, other)), key=len)
        if small is large or any(large & self._parted.get(record, set()) for record in small):
            return False
        large |= small
        self._sets.update(dict.fromkeys(small, large))
        return True

    def wholes(self) -> dict[int, int]:
        """For each record that is part of another, that one: the first of its set."""
        sets = {id(members): sorted(members) for members in self._sets.values()}
        return {part: whole for whole, *parts in sets.values() for part in parts}
