"""NLM's Medical Subject Headings: the table that we keep, and NLM's own XML."""

import gzip
import lzma
import re
import zlib
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from engine.errors import InputError, NotFoundError
from engine.jobs import Job
from engine.labels.forms import key, uninverted

_TREE_NUMBER = re.compile(r"[A-Z](\d\d(\.\d{3})*)?")


class Descriptor(NamedTuple):
    id: str
    name: str
    terms: list[str]
    trees: list[str]
    actions: list[str]  # the names of its pharmacological actions, which only NLM's XML gives

    def under(self, roots: tuple[str, ...]) -> bool:
        return any(tree.startswith(roots) for tree in self.trees)


def table_bytes(descriptors: Iterable[Descriptor]) -> bytes:
    lines = ("\t".join([row.id, row.name, *map("|".join, row[2:])]) + "\n" for row in descriptors)
    return lzma.compress("".join(lines).encode())


@lru_cache(maxsize=2)
def read_table(path: Path) -> list[Descriptor]:
    try:
        rows = [line.split("\t") for line in lzma.decompress(path.read_bytes()).decode().split("\n")[:-1]]
    except lzma.LZMAError as error:
        raise InputError(
            str(path),
            "this file is damaged. Delete mesh.json beside it, and update MeSH again.",
        ) from error
    return [
        Descriptor(row[0], row[1], *(cell.split("|") if cell else [] for cell in row[2:])) for row in rows
    ]


def natural_terms(name: str, terms: Iterable[str]) -> list[str]:
    """Entry terms in the order of running text, without those that only repeat another's words."""
    seen = {frozenset(key(name).split())}
    kept = {key(uninverted(name)): ""}
    for term in sorted(terms, key=lambda term: (", " in term, "(" not in term)):
        words = frozenset(key(term).split())
        if ", " not in term or words not in seen:
            kept.setdefault(key(uninverted(term)), uninverted(term))
        seen.add(words)
    return list(filter(None, kept.values()))


def read_xml(path: Path, shown: str, job: Job) -> list[Descriptor]:
    """The descriptors of a `descYYYY.xml`, gzipped or not."""
    from lxml import etree

    descriptors = []
    try:
        with path.open("rb") as raw:
            is_gzip = raw.peek(2)[:2] == b"\x1f\x8b"
            stream = gzip.GzipFile(fileobj=raw) if is_gzip else raw
            for _, record in etree.iterparse(stream, tag="DescriptorRecord", resolve_entities=False):
                ids, names, terms, trees, actions = (
                    [
                        " ".join(node.text.replace("|", " ").split())
                        for node in record.iterfind(part)
                        if node.text
                    ]
                    for part in (
                        "DescriptorUI",
                        "DescriptorName/String",
                        "ConceptList/Concept/TermList/Term/String",
                        "TreeNumberList/TreeNumber",
                        "PharmacologicalActionList/*/*/DescriptorName/String",
                    )
                )
                if not (ids and names):
                    raise InputError(shown, "a descriptor has no id or no name.", f"line {record.sourceline}")
                descriptors.append(
                    Descriptor(ids[0], names[0], natural_terms(names[0], terms), trees, actions)
                )
                record.clear()
                job.report("Reading MeSH", raw.tell(), path.stat().st_size)
    except etree.XMLSyntaxError as error:
        cause = "this is not NLM's descriptor file (descYYYY.xml), or it is cut short."
        raise InputError(shown, cause, f"line {error.lineno}" if error.lineno else "") from error
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(shown, "the compressed file is damaged or cut short.") from error
    except OSError as error:
        raise InputError(shown, f"{error.strerror}.") from error
    if not descriptors:
        raise InputError(shown, "it holds no MeSH descriptors. NLM's file is called descYYYY.xml or .gz.")
    return descriptors


def roots_of(descriptors: Sequence[Descriptor], wanted: str) -> list[str]:
    """What `branch` needs to find a tree number, a heading, an entry term or a descriptor's id."""
    code, folded = wanted.strip().upper(), key(uninverted(wanted))
    if _TREE_NUMBER.fullmatch(code) and any(row.under((code,)) for row in descriptors):
        return [code]
    likely = (row for row in descriptors if folded[:3] in " ".join([row.name, *row.terms]).lower())
    found = [row for row in descriptors if code in (row.id, row.name.upper())] or [
        row for row in likely if folded in map(key, (uninverted(row.name), *row.terms))
    ]
    if not found:
        raise NotFoundError(
            f"MeSH has no tree number or heading '{wanted}'. Try one such as C14 or Antibodies."
        )
    return [found[0].id]


def branch(descriptors: Sequence[Descriptor], roots: Collection[str]) -> set[str]:
    """The names of the descriptors at and below these tree numbers, ids or names."""
    named = [row for row in descriptors if row.id in roots or row.name in roots]
    trees = (*filter(_TREE_NUMBER.fullmatch, roots), *(tree for row in named for tree in row.trees))
    below = {row.name for row in descriptors for tree in row.trees if tree.startswith(trees)}
    return below | {row.name for row in named}
