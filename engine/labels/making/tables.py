"""The tables in data/, and how each is cut from its source."""

import bz2
import csv
import gzip
import lzma
import pickle
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from engine.labels import mesh
from engine.labels.forms import key, uninverted
from engine.records import Heading, Record

Rows = list[list[str]]
_LOCI = ("gene with protein product", "RNA, micro")
# Names that a clone, a contig or a sequencing project gave, which no author uses.
_CLONE = re.compile(r"(FLJ|KIAA|MGC|DKFZ|LOC|FAM|PRO|HSPC|CGI-|[bd][AJ]|C\w+orf)\w*\d.*|.*[()/.].*")
_HUMAN = re.compile(r"(.+?)(?: protein| antigen| microRNA)?, human")
# What authors write out, which a systematic name is not: up to four words, after a locant or two at most.
_WRITTEN = re.compile(r"(\w{1,2}'?(,\w{1,2}'?)?-)?[A-Za-z]+([ -]?[A-Za-z\d]+)?([ -][A-Za-z\d]+){0,2}")
_UNSEEN = ("B01.300", "D13.150")  # tens of thousands of fungi, and other species' microRNAs
_LONGEST_NAME = 32  # characters, except for a disease
_DOSING = {"therapeutic use", "administration & dosage"}  # poisons have adverse effects too
_LEAST_RECORDS, _LEAST_SHARE = 2, 0.3
# The kinds of WordNet's nouns (its lexicographer files), by the first letter of their branch of MeSH.
_ADJECTIVES = {0, 1}
_KINDS = {
    3: "BM",
    4: "E",
    5: "BM",
    6: "DE",
    8: "AD",
    11: "C",
    12: "C",
    13: "BD",
    15: "Z",
    18: "M",
    20: "B",
    22: "CE",
    26: "C",
    27: "D",
}


def read(path: Path) -> Rows:
    return [line.split("\t") for line in lzma.decompress(path.read_bytes()).decode().splitlines()]


def write(path: Path, rows: Iterable[Sequence[str]]) -> None:
    path.write_bytes(lzma.compress("".join("\t".join(row) + "\n" for row in rows).encode(), preset=9))


def items(cell: str) -> list[str]:
    return cell.split("|") if cell else []


def descriptors(path: Path) -> list[mesh.Descriptor]:
    return [
        mesh.Descriptor(id, name, mesh.natural_terms(name, items(terms)), items(trees), [])
        for id, name, terms, trees, _ in _source(path)
    ]


def supplement(path: Path, known: Sequence[mesh.Descriptor]) -> Iterator[list[str]]:
    """Id, names and descriptor of the supplementary concepts that have a name fit for text."""
    by_id = {row.id: row for row in known}
    for id, name, terms, under, *_ in _source(path):
        parents = [by_id[parent] for parent in under.split(",") if parent in by_id]
        diseases = [parent for parent in parents if parent.under(("C", "F03"))]
        names = [name, *items(terms)]
        if diseases:
            names = [text for text in mesh.natural_terms("", names) if len(text.split()) <= 6]
        elif " protein, " in name or any(parent.under(_UNSEEN) for parent in parents):
            continue
        else:
            names = [text for text in names if len(text) <= _LONGEST_NAME and _WRITTEN.fullmatch(text)]
            names = [text for text in names if not text.endswith(" cpd")]
            names = [name, *names] if name.endswith("drug combination") else names
        if names and parents:
            parents = diseases or sorted(parents, key=lambda parent: -len(parent.trees[0]))
            yield [id, "|".join(dict.fromkeys(names)), parents[0].id]


def genes(path: Path, supplement_path: Path) -> Iterator[list[str]]:
    """Symbol, name, aliases, and the names that MeSH gives the protein."""
    proteins = {}
    for _, name, terms, *_ in _source(supplement_path):
        if named := _HUMAN.fullmatch(name):
            others = (match[1] for match in map(_HUMAN.fullmatch, items(terms)) if match)
            proteins[named[1].upper()] = [text for text in others if len(text.split()) <= 6]
    with gzip.open(path, "rt", encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    for row in rows:
        if row["Status"] == "Approved" and row["Locus type"] in _LOCI:
            symbol, previous = row["Approved symbol"], row["Previous symbols"].split(", ")
            aliases = [*row["Alias symbols"].split(", "), *previous]
            names = next(
                (proteins[each.upper()] for each in (symbol, *previous) if each.upper() in proteins), []
            )
            aliases, names = (
                [text for text in texts if text and not _CLONE.fullmatch(text)] for texts in (aliases, names)
            )
            yield [symbol, row["Approved name"], "|".join(aliases), "|".join(names)]


def other_names(drugs: Path, diseases: Path, known: Iterable[tuple[str, list[str]]]) -> Iterator[list[str]]:
    """Id, further names, and whether MedlinePlus or the NHS lists it as a medicine."""
    ids: dict[str, str] = {}
    have = set()
    for id, names in known:
        for name in names:
            ids.setdefault(key(uninverted(name)), id)
            have.add(frozenset(key(name).split()))

    def id_of(name: str) -> str:
        return ids.get(key(uninverted(name))) or ids.get(key(f"{name} drug combination"), "")

    found, medicines = defaultdict(list), _dictionary(drugs)
    for variant, (name, *more) in medicines["drug_variant_to_canonical"].items():
        if not more and re.fullmatch(r"[a-z]{5,}( [a-z]{4,})?", variant):
            found[id_of(name)].append(variant)
    for variant, (name, *more) in _dictionary(diseases)["disease_variant_to_canonical"].items():
        if not more and variant.isascii() and len(variant) > 5:
            found[id_of(name)].append(variant)
    listed = {
        id_of(name)
        for name, facts in medicines["drug_canonical_to_data"].items()
        if "medline_plus_id" in facts or "nhs_url" in facts
    }
    for id in sorted((found.keys() | listed) - {""}):
        fresh = [
            text for text in mesh.natural_terms("", found[id]) if frozenset(key(text).split()) not in have
        ]
        if fresh or id in listed:
            yield [id, "|".join(fresh), "medicine" if id in listed else ""]


def dictionary(folder: Path) -> Iterator[list[str]]:
    """Each word, its senses, and the percentages of its uses as a verb and in each branch of MeSH."""
    tagged = Counter[tuple[str, int]]()
    for line in (folder / "cntlist.rev").read_text().splitlines():
        sense, _, times = line.split()
        tagged[sense.partition("%")[0], int(sense.split(":")[1])] += int(times)
    senses: dict[str, Counter[int]] = defaultdict(Counter)
    for part in ("noun", "verb", "adj", "adv"):
        for line in (folder / f"data.{part}").read_text().splitlines():
            if not line.startswith(" "):
                _, file, _, size, *rest = line.split()
                for word in rest[: 2 * int(size, 16) : 2]:
                    senses[word.partition("(")[0]][int(file)] += 1
    # The capital of Cancer the sign or Buffalo the city is evidence of its own, so those senses are left out.
    senses = {word.lower(): kinds for word, kinds in sorted(senses.items())}
    for word, kinds in sorted(senses.items()):
        if re.fullmatch(r"[a-z]{2,}(_[a-z]+)?", word):
            uses = {kind: count + tagged[word, kind] for kind, count in kinds.items()}
            for kind in _ADJECTIVES.intersection(uses):
                uses[kind] = -(-uses[kind] // 4)  # "male rats" and "adult mice" are still male and adult
            shares = Counter[str]()
            for kind, count in uses.items():
                for letter in "v" if 29 <= kind <= 43 else _KINDS.get(kind, ""):
                    shares[letter] += count
            cells = (
                f"{letter}{100 * count // sum(uses.values())}" for letter, count in sorted(shares.items())
            )
            yield [word.replace("_", " "), str(kinds.total()), "|".join(cells)]


def often_dosed(records: Iterable[Record], known: Sequence[mesh.Descriptor]) -> list[str]:
    """The chemicals that NLM's indexers often give the qualifiers of a drug."""
    indexed, dosed = Counter[str](), Counter[str]()
    for record in records:
        for heading in map(Heading.parse, record.mesh):
            qualifiers = {qualifier for qualifier, _ in heading.qualifiers}
            indexed[heading.descriptor] += 1
            dosed[heading.descriptor] += bool(qualifiers & _DOSING)
    return sorted(
        row.name
        for row in known
        if row.under(("D",)) and dosed[row.name] >= max(_LEAST_RECORDS, _LEAST_SHARE * indexed[row.name])
    )


def _source(path: Path) -> Rows:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return [line.rstrip("\n").split("\t") for line in file]


class _PlainValues(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        raise pickle.UnpicklingError(f"a dictionary holds plain values only, not {module}.{name}")


def _dictionary(path: Path) -> Any:
    with bz2.open(path) as file:
        return _PlainValues(file).load()
