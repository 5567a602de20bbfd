"""Make the shipped foci: `python -m engine.labels.make [--vocabularies FOLDER] [--records FILE...]`.

With no options it packs the tables and lists in data/ again, which is all that an edit to a list needs.
"""

import argparse
import csv
import gzip
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from engine.labels import genes, mesh, shipped
from engine.labels.derivation import derive
from engine.records import Heading, Record

_DOSING = {"therapeutic use", "administration & dosage"}  # poisons have adverse effects too
_LEAST_RECORDS, _LEAST_SHARE = 2, 0.3
_LOCI = ("gene with protein product", "RNA, micro")
# Names that a clone, a contig or a sequencing project gave, which no author uses.
_CLONE = re.compile(r"(FLJ|KIAA|MGC|DKFZ|LOC|FAM|PRO|HSPC|CGI-|[bd][AJ]|C\w+orf)\w*\d.*|.*[\s.()/].*")


def read_mesh(path: Path) -> list[mesh.Descriptor]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        rows = [line.rstrip("\n").split("\t") for line in file]
    return [
        mesh.Descriptor(
            id, name, mesh.natural_terms(name, filter(None, terms.split("|"))), trees.split("|"), []
        )
        for id, name, terms, trees, _ in rows
    ]


def read_genes(path: Path) -> list[genes.Gene]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    return [
        genes.Gene(
            row["Approved symbol"],
            row["Approved name"],
            [alias for alias in row["Alias symbols"].split(", ") if alias and not _CLONE.fullmatch(alias)],
        )
        for row in rows
        if row["Status"] == "Approved" and row["Locus type"] in _LOCI
    ]


def often_dosed(records: Iterable[Record], descriptors: Sequence[mesh.Descriptor]) -> list[str]:
    """The chemicals that NLM's indexers often give the qualifiers of a drug."""
    indexed, dosed = Counter[str](), Counter[str]()
    for record in records:
        for heading in map(Heading.parse, record.mesh):
            qualifiers = {qualifier for qualifier, _ in heading.qualifiers}
            indexed[heading.descriptor] += 1
            dosed[heading.descriptor] += bool(qualifiers & _DOSING)
    return sorted(
        row.name
        for row in descriptors
        if row.under(("D",)) and dosed[row.name] >= max(_LEAST_RECORDS, _LEAST_SHARE * indexed[row.name])
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m engine.labels.make", description=__doc__)
    parser.add_argument(
        "--vocabularies", type=Path, help="a folder with mesh-YYYY.tsv.gz and hgnc-genes.tsv.gz"
    )
    parser.add_argument("--records", type=Path, nargs="+", help="records with MeSH qualifiers, to find drugs")
    arguments = parser.parse_args()
    if folder := arguments.vocabularies:
        shipped.MESH.write_bytes(mesh.table_bytes(read_mesh(max(folder.glob("mesh-*.tsv.gz")))))
        shipped.GENES.write_bytes(genes.table_bytes(read_genes(folder / "hgnc-genes.tsv.gz")))
    descriptors = mesh.read_table(shipped.MESH)
    if arguments.records:
        from engine.sources import read_records

        records = (record for path in arguments.records for record in read_records(path))
        shipped.DOSED.write_text("\n".join(often_dosed(records, descriptors)) + "\n", encoding="utf-8")
    np.savez_compressed(shipped.PACKED, allow_pickle=False, **derive(descriptors))
    print(f"{sum(path.stat().st_size for path in shipped.DATA.iterdir()):,} bytes in {shipped.DATA}")


if __name__ == "__main__":
    main()
