"""The account of an import. Every record that was read is added, a duplicate or rejected."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from dataclasses import fields as members
from typing import Any

from engine.sources.columns import FIELDS
from engine.sources.findings import Findings, Rejection, Row
from engine.sources.headers import listed
from engine.sources.vendors import plain

_SHOWN = 10
_SHOWN_UNUSED = 20
_FIELD_NAMES = {"subjects": "keywords", "first_page": "pages", "last_page": "pages"}


@dataclass
class Report:
    read: int = 0
    with_abstract: int = 0
    with_mesh: int = 0
    with_pmid: int = 0
    added: int = 0
    duplicates: int = 0
    updated: int = 0  # duplicates that changed a record which the project already had
    deleted: int = 0  # PMIDs that the source says PubMed has withdrawn
    rejected: list[Rejection] = field(default_factory=list)
    truncated: list[Rejection] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    formats: list[str] = field(default_factory=list)
    fields: dict[str, str] = field(default_factory=dict)  # what each column or tag became
    unused: list[str] = field(default_factory=list)  # those with content that became no field
    facts: dict[str, Any] = field(default_factory=dict)  # what a fetch adds

    @property
    def complete(self) -> bool:
        return not self.rejected and not self.truncated

    @property
    def can_fetch_abstracts(self) -> bool:
        return bool(self.with_pmid) and not self.with_abstract and self.formats == ["csv"]

    def count(self, rows: Sequence[Row]) -> None:
        self.read += len(rows)
        self.with_abstract += sum(1 for row in rows if row.record.abstract)
        self.with_mesh += sum(1 for row in rows if row.record.mesh)
        self.with_pmid += sum(1 for row in rows if row.record.pmid)
        self.formats = sorted({*self.formats, *(row.format for row in rows)})

    def add(self, other: "Report") -> None:
        """The counts of more of its rows."""
        self.read += other.read
        self.with_abstract += other.with_abstract
        self.with_mesh += other.with_mesh
        self.with_pmid += other.with_pmid
        self.formats = sorted({*self.formats, *other.formats})

    def close(self, findings: Findings, added: int, updated: int) -> None:
        self.added, self.duplicates, self.updated = added, self.read - added, updated
        self.rejected, self.truncated, self.notes = findings.rejected, findings.truncated, findings.notes
        self.fields = {name: _FIELD_NAMES.get(own, own) for name, own in findings.fields.items() if own}
        self.unused = [name for name, own in findings.fields.items() if not own]
        self.deleted = len(findings.deleted)
        if self.read and not self.with_abstract and "query" not in self.facts:
            findings.note(self._advice())
        self.read += len(self.rejected)

    def _advice(self) -> str:
        remedy = "Export again with abstracts, or name their column."
        if self.can_fetch_abstracts:
            remedy = "Fetch them by their PMIDs, or import PubMed's .nbib format."
        elif self.with_pmid or self.formats != ["csv"]:
            remedy = "If the database has them, export again with abstracts and import that file too."
        return (
            f"no record has an abstract, so themes will rest on titles and keywords, and be coarse. {remedy}"
        )

    @classmethod
    def total(cls, reports: Sequence["Report"]) -> "Report":
        whole = cls()
        for report in reports:
            for name in (known.name for known in members(cls) if known.name not in ("facts", "fields")):
                setattr(whole, name, getattr(whole, name) + getattr(report, name))
            whole.fields = whole.fields | report.fields | whole.fields
            for name, fact in report.facts.items():
                gap = "\n" if isinstance(fact, str) else type(fact)()
                whole.facts[name] = whole.facts[name] + gap + fact if name in whole.facts else fact
        whole.formats = sorted(set(whole.formats))
        whole.unused = list(dict.fromkeys(whole.unused))
        return whole

    def as_json(self) -> dict[str, Any]:
        values = {known.name: getattr(self, known.name) for known in members(self) if known.name != "facts"}
        entries = {name: [entry._asdict() for entry in values[name]] for name in ("rejected", "truncated")}
        return values | entries | self.facts

    def as_stored(self, path: str, name: str) -> dict[str, Any]:
        """With the file's name in place of its path, which a project that is passed on must not tell."""
        rejected, truncated = (
            [entry._replace(file=entry.file.replace(path, name, 1)) for entry in entries]
            for entries in (self.rejected, self.truncated)
        )
        notes = [note.replace(path, name) for note in self.notes]
        return replace(self, rejected=rejected, truncated=truncated, notes=notes).as_json()

    @property
    def summary(self) -> str:
        updated = f" ({self.updated:,} updated)" if self.updated else ""
        return (
            f"Read {_counted(self.read, 'record')}: {self.added:,} added, "
            f"{_counted(self.duplicates, 'duplicate')}{updated}, {len(self.rejected):,} rejected."
        )

    def lines(self) -> list[str]:
        return self.account() + self.warnings()

    def account(self) -> list[str]:
        good = self.read - len(self.rejected)
        lines = [self.summary]
        if good:
            abstract, mesh = good - self.with_abstract, good - self.with_mesh
            lines.append(f"Without an abstract: {abstract:,}. Without MeSH: {mesh:,}.")
        if "expected" in self.facts:
            lines.append(f"Expected from PubMed: {self.facts['expected']:,}. Received: {good:,}.")
        if self.deleted:
            lines.append(f"Deleted from PubMed: {self.deleted:,}. Any that are here are flagged.")
        return lines

    def mapping(self) -> list[str]:
        """Which columns or tags became which fields, and which became none."""
        sources: dict[str, dict[str, str]] = {}
        for name, own in self.fields.items():
            sources.setdefault(own, {}).setdefault(plain(name), name)
        kinds = {
            "Fields": [own for own in FIELDS if own in sources],
            "Details": [own for own in sources if own not in FIELDS],
        }
        lines = [
            f"{kind}: {', '.join(_named(own, list(sources[own].values())) for own in owns)}."
            for kind, owns in kinds.items()
            if owns
        ]
        if self.unused:
            lines.append(f"Not used as a field: {listed(self.unused, _SHOWN_UNUSED)}.")
        return lines

    def warnings(self) -> list[str]:
        lines = [f"Rejected: {rejection}" for rejection in self.rejected[:_SHOWN]]
        if len(self.rejected) > _SHOWN:
            lines.append(f"... and {len(self.rejected) - _SHOWN:,} more, which the list of sources keeps.")
        return [*lines, *map(str, self.truncated), *self.notes]


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _named(own: str, names: Sequence[str]) -> str:
    label = own.replace("_", " ")
    return label if [plain(own)] == list(map(plain, names)) else f"{label} ({listed(names, 4)})"
