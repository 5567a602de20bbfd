"""What a reader yields, and what it has to say besides."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from engine.records import Record

Placed: TypeAlias = Iterator[tuple[str, Record]]  # each record with its place in the file

_NUMBER = re.compile(r"\d+")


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
        return any(cut.file == self.file for cut in self.truncated)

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
        self._note(self.file, topic or text, text)

    def _note(self, file: str, topic: str, text: str) -> None:
        if (file, topic) not in self._topics:
            self._topics[file, topic] = text
            self.notes.append(f"{file}: {text}")

    def saw(self, name: str, field: str = "") -> None:
        """A column or tag has content, which became this field, or none."""
        self.fields[name] = self.fields.get(name) or field

    def for_part(self) -> "Findings":
        """For whatever reads a part of this file elsewhere. `take` gathers what it found."""
        return Findings(self.file, truncated=[cut for cut in self.truncated if cut.file == self.file])

    def take(self, part: "Findings") -> None:
        self.rejected += part.rejected
        self.deleted += part.deleted
        cut_files = {cut.file for cut in self.truncated}
        self.truncated += [cut for cut in part.truncated if cut.file not in cut_files]
        for (file, topic), text in part._topics.items():
            self._note(file, topic, text)
        for name, became in part.fields.items():
            self.saw(name, became)

    def as_json(self) -> str:
        topics = [(*key, text) for key, text in self._topics.items()]
        return json.dumps(
            [self.file, self.rejected, self.truncated, self.notes, self.deleted, self.fields, topics]
        )

    @classmethod
    def from_json(cls, stored: str) -> "Findings":
        file, rejected, truncated, notes, deleted, fields, topics = json.loads(stored)
        faults = list(map(Rejection._make, rejected)), list(map(Rejection._make, truncated))
        return cls(file, *faults, notes, deleted, fields, {(at, topic): text for at, topic, text in topics})

    def put_in_order(self) -> None:
        """By file and place, since cutting runs ahead of parsing."""
        for entries in (self.rejected, self.truncated):
            entries.sort(
                key=lambda entry: (entry.file, _NUMBER.sub(lambda digits: digits[0].zfill(12), entry.place))
            )
