"""What a reader yields, and what it has to say besides."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from engine.records import Record

Placed: TypeAlias = Iterator[tuple[str, Record]]  # each record with its place in the file


class Row(NamedTuple):
    place: str
    format: str
    record: Record


class Rejection(NamedTuple):
    file: str
    place: str
    reason: str

    def __str__(self) -> str:
        return ", ".join(filter(None, (self.file, self.place))) + f": {self.reason}"


@dataclass
class Findings:
    file: str  # the file, or the member of an archive, that is being read
    rejected: list[Rejection] = field(default_factory=list)
    truncated: list[Rejection] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    deleted: list[str] = field(default_factory=list)  # PMIDs that PubMed has withdrawn
    fields: dict[str, str] = field(
        default_factory=dict
    )  # for each column or tag with content, its field or ""
    _topics: dict[tuple[str, str], str] = field(default_factory=dict)

    @property
    def is_cut(self) -> bool:
        return bool(self.truncated) and self.truncated[-1].file == self.file

    def reject(self, place: str, reason: str) -> None:
        self.rejected.append(Rejection(self.file, place, reason))

    def cut_short(self, place: str, sign: str) -> None:
        if not self.is_cut:
            self.truncated.append(Rejection(self.file, place, f"the file is truncated: {sign}"))

    def lose_last(self, place: str) -> None:
        self.reject(place, "the file ends inside this record")
        self.cut_short(place, "it ends inside a record")

    def note(self, text: str, topic: str = "") -> None:
        """Each topic is noted once for a file."""
        if (self.file, topic or text) not in self._topics:
            self._topics[self.file, topic or text] = text
            self.notes.append(f"{self.file}: {text}")

    def saw(self, name: str, field: str = "") -> None:
        """A column or tag has content, which became this field, or none."""
        self.fields[name] = self.fields.get(name) or field

    def for_part(self) -> "Findings":
        """For whatever reads a part of this file elsewhere. `take` gathers what it found."""
        return Findings(self.file, truncated=self.truncated[-1:] if self.is_cut else [])

    def take(self, part: "Findings") -> None:
        self.rejected += part.rejected
        self.deleted += part.deleted
        if part.is_cut and not self.is_cut:
            self.truncated.append(part.truncated[-1])
        for (_, topic), text in part._topics.items():
            self.note(text, topic)
        for name, became in part.fields.items():
            self.saw(name, became)
