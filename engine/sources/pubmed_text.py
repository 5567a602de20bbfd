"""PubMed's "Abstract (text)", in which only its order tells what a paragraph is."""

import re
from collections.abc import Iterable, Sequence

from engine.records import Record
from engine.sources.batches import Parsing, RecordText
from engine.sources.fields import RETRACTED, make_record, unwrapped
from engine.sources.findings import Findings, Placed
from engine.sources.text import pieces_between

_START = re.compile(r"\s*\d+[.:] \S.*(?:\n.+){0,5}\n\n")
_PMID = re.compile(r"\nPMID: (\d+)")
_BOUNDARY = re.compile(r"\n(?<=\n\n)(?=\d+[.:] \S)")
_NUMBER = re.compile(r"\d+[.:] ")
_IDENTIFIERS = re.compile(r"^(DOI|PMCID|PMID): (\S+)", re.M)
_FOOTNOTES = re.compile(r"\((?:\d+|#)\)")
_ASIDES = re.compile(
    r"(?:Author information:|Collaborators:|Conflict of interest statement:|\[Article in |"
    r"\[No authors listed\]|"
    r"Copyright|©|\(c\) |"
    r"Published by |This article is protected|Publisher:|Plain Language Summary:|"
    r"(?:Comment|Erratum|Update|Retraction|Republished|Expression of concern|Corrected and republished|"
    r"Summary for patients|Original report|Dataset (?:use reported|described)) (?:in|on|of|for|from)\n)"
)
# A name such as "Lee AB", perhaps after that of a body.
_NAMES = re.compile(
    r"(?:[^,.;]{1,200}[,;] )?[^\W\d][^,.;]{0,80} [^\W\da-z]{1,4}(?: Jr| Sr| \d\w\w)?(?:[,;] |\.$)"
)
_LONGEST_GROUP = 200  # characters in a paragraph that is a body's name, and no abstract
_FIELDS = {
    "title": "title",
    "abstract": "abstract",
    "authors": "authors",
    "citation": "journal",
    "PMID": "pmid",
}


def find_start(head: str) -> int | None:
    """Where the first record starts, if this is the format."""
    start = _START.match(head)
    is_cited = start and re.search(r"\b(1[89]|20)\d\d\b", start[0])
    return 0 if is_cited and re.search(r"\nPMID: \d+\s*(?:\[[^\n]*\])?[ \t]*(?:\n|\Z)", head) else None


def read_pubmed_text(blocks: Iterable[str], findings: Findings) -> Parsing:
    return Parsing(_parse, _whole_records(pieces_between(_BOUNDARY, blocks, findings.file)), findings)


def _whole_records(pieces: Iterable[RecordText]) -> Iterable[RecordText]:
    """An abstract may have numbered paragraphs, so a record runs on until it has its PMID."""
    held: list[RecordText] = []
    for piece in pieces:
        if piece.text.strip():
            held.append(piece)
        if held and (piece.context or _PMID.search(piece.text)):
            yield RecordText(held[0].line + 1, "".join(part.text for part in held), piece.context)
            held = []


def _parse(pieces: Sequence[RecordText], findings: Findings) -> Placed:
    for line, text, _ in pieces:
        if _PMID.search(text):
            yield f"line {line}", _record(re.split(r"\n\s*\n", text.strip()))
        else:
            findings.lose_last(f"line {line}")
    for name, field in _FIELDS.items():
        findings.saw(name, field)


def _record(paragraphs: list[str]) -> Record:
    end = next(at for at, paragraph in enumerate(paragraphs) if _PMID.search("\n" + paragraph))
    identifiers = dict(_IDENTIFIERS.findall(paragraphs[end]))
    kinds = [RETRACTED] if any(text.startswith("Retraction in\n") for text in paragraphs) else []
    texts = [unwrapped(text) for text in paragraphs[:end] if not _ASIDES.match(text)]
    texts = [
        text
        for text in [_NUMBER.sub("", "".join(texts[:1]), count=1), *texts[1:]]
        if text != "RETRACTED ARTICLE"
    ]
    citation, title, *body = texts if len(texts) > 1 else (*texts, "", "")
    if not re.search(r"\d{4}", citation):  # a book starts with its title, and is cited after its authors
        cited = [
            text for text in body if text.startswith("In: ") or re.search(r"; \d{4}[^.]*\.$", text[:400])
        ]
        citation, title, body = (
            "".join(cited[:1]),
            citation,
            [title, *(text for text in body if text not in cited[:1])],
        )
    authors, extra = list[str](), dict[str, str]()
    names = _FOOTNOTES.sub("", body[0]) if body else ""
    is_group = len(names) < _LONGEST_GROUP and names.count(". ") == 0 and (len(body) > 1 or names.istitle())
    if _NAMES.match(names) or is_group:
        authors = (
            re.split("[,;] ", names.removesuffix(".")) if _NAMES.match(names) else [names.removesuffix(".")]
        )
        body = body[1:]
    for text in paragraphs:
        if text.startswith("Author information:"):
            places = re.split(r"\n\(\d+\)", text)[1:]
            extra["affiliations"] = "\n".join(dict.fromkeys(map(unwrapped, places)))
    if "PMCID" in identifiers:
        extra["pmcid"] = identifiers["PMCID"]
    values = {"title": title, "abstract": " ".join(body), "citation": citation, "pmid": identifiers["PMID"]}
    values["doi"] = identifiers.get("DOI", "")
    record = make_record(values, {"authors": authors, "publication_types": kinds}, extra)
    if not record.year and (years := re.findall(r"; ((?:19|20)\d\d)\b", citation)):
        record.year = int(years[0])
    return record
