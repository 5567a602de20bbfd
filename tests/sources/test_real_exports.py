"""Real exports, where they are at hand, against their known answers and other readers."""

import json

import rispy
from Bio import Medline

from engine.sources import read_records
from engine.sources.reading import Reading


def test_every_export_gives_its_expected_answers(shared):
    for entry in json.loads((shared / "formats" / "expected.json").read_text(encoding="utf-8")):
        reading = Reading(shared / "formats" / entry["file"])
        rows, findings = list(reading), reading.findings
        found = {
            "format": rows[0].format,
            "records": len(rows),
            "with_abstract": sum(bool(row.record.abstract) for row in rows),
            "first_title": rows[0].record.title or None,
        }
        assert entry | found == entry
        assert len(findings.deleted) == entry.get("deleted_pmids", 0)
        assert not findings.rejected and not findings.truncated


def test_medline_agrees_with_biopython(shared):
    path = shared / "formats" / "medline" / "pubmed-medline-named-ris.ris"
    with path.open(encoding="utf-8") as file:
        theirs = [
            (r["PMID"], r.get("AB", "").split(), r.get("MH", []), r["FAU"]) for r in Medline.parse(file)
        ]
    assert [(r.pmid, r.abstract.split(), list(r.mesh), list(r.authors)) for r in read_records(path)] == theirs


def test_ris_agrees_with_rispy(shared):
    path = shared / "formats" / "ris" / "scopus-2024-bom.ris"
    theirs = [(r["abstract"], r["authors"], r["doi"].lower()) for r in rispy.load(path, encoding="utf-8-sig")]
    assert [(r.abstract, list(r.authors), r.doi) for r in read_records(path)] == theirs


def test_one_search_in_several_vendors_exports_is_joined(shared, empty):
    names = ("ris/scopus-2024-bom.ris", "csv/scopus-2024-bom.csv", "wos/wos-plaintext-bom.txt")
    report = empty.add(*(shared / "formats" / name for name in (*names, "csv/wos-tab-utf16-crlf.txt")))
    assert (report.read, report.added, report.duplicates) == (120, 60, 60)
