"""Make the shipped foci. With no options it packs the tables and lists in data/ again."""

import argparse
from pathlib import Path

import numpy as np

from engine.labels import mesh, shipped
from engine.labels.making import company, tables
from engine.labels.making.derivation import derive
from engine.labels.synonyms import typed_index
from engine.labels.vocabulary import Vocabulary
from engine.sources import read_records


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m engine.labels.making", description=__doc__)
    parser.add_argument("--vocabularies", type=Path, help="the folder of MeSH's two tables and HGNC's")
    parser.add_argument(
        "--names",
        type=Path,
        nargs=2,
        metavar=("DRUGS", "DISEASES"),
        help="the two dictionaries of other names",
    )
    parser.add_argument("--wordnet", type=Path, help="the folder of WordNet's database")
    parser.add_argument("--dosed", type=Path, nargs="+", help="records with MeSH qualifiers, to find drugs")
    parser.add_argument(
        "--company", type=Path, nargs="+", help="records from which to count each concept's company"
    )
    arguments = parser.parse_args()
    if folder := arguments.vocabularies:
        descriptors, supplement = (
            tables.descriptors(max(folder.glob("mesh-2*.tsv.gz"))),
            folder / "mesh-supplement.tsv.gz",
        )
        shipped.MESH.write_bytes(mesh.table_bytes(descriptors))
        tables.write(shipped.SUPPLEMENT, tables.supplement(supplement, descriptors))
        tables.write(shipped.GENES, tables.genes(folder / "hgnc-genes.tsv.gz", supplement))
    descriptors = mesh.read_table(shipped.MESH)
    if arguments.names:
        known = [(row.id, [row.name, *row.terms]) for row in descriptors]
        known += [(id, tables.items(names)) for id, names, _ in tables.read(shipped.SUPPLEMENT)]
        tables.write(shipped.OTHER_NAMES, tables.other_names(arguments.names[0], arguments.names[1], known))
    if arguments.wordnet:
        tables.write(shipped.DICTIONARY, tables.dictionary(arguments.wordnet))
    if arguments.dosed:
        dosed = tables.often_dosed(
            (record for path in arguments.dosed for record in read_records(path)), descriptors
        )
        shipped.DOSED.write_text("\n".join(dosed) + "\n", encoding="utf-8")
    if arguments.company:
        records = [record for path in arguments.company for record in read_records(path)]
        learnt = company.learn(descriptors, derive(descriptors, company.unknown(descriptors)), records)
        np.savez_compressed(shipped.COMPANY, allow_pickle=False, **learnt)
    packed = derive(descriptors, np.load(shipped.COMPANY))
    np.savez_compressed(shipped.PACKED, allow_pickle=False, **packed, **typed_index(Vocabulary(packed)))
    print(f"{sum(path.stat().st_size for path in shipped.DATA.iterdir()):,} bytes in {shipped.DATA}")


if __name__ == "__main__":
    main()
