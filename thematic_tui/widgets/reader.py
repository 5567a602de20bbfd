"""A record as written, with passages marked."""

from collections.abc import Mapping, Sequence
from typing import Any

from rich.text import Text

from engine.labels.model import Passage
from engine.records import Heading, Record
from thematic_tui.colours import style, styled
from thematic_tui.text import clean
from thematic_tui.widgets.text_view import TextView

# {"title": [(begin, end)], "abstract": [(begin, end)], "mesh": [heading]}; any part may be missing
Passages = Mapping[str, Sequence[Any]]
_LISTS = ("mesh", "keywords")
_AUTHORS_SHOWN = 6


def term_passages(record: Record, terms: Sequence[str]) -> Passages:
    """Where these terms, in the paper's notation, stand in a record."""
    from engine.index.notation import mark_terms

    headings = {term.partition("!")[0].rstrip("*") for term in terms if "!!" not in term}
    return {
        "title": mark_terms(record.title, terms),
        "abstract": mark_terms(record.abstract, terms),
        **{
            part: [each for each in getattr(record, part) if _descriptor(each) in headings] for part in _LISTS
        },
    }


def label_passages(record: Record, passages: Sequence[Passage]) -> Passages:
    """What `labelling.passages` found, as the reader takes it."""
    spans = {part: [(p.begin, p.end) for p in passages if p.field == part] for part in ("title", "abstract")}
    items = {part: [getattr(record, part)[p.item] for p in passages if p.field == part] for part in _LISTS}
    return spans | items


class Reader(TextView):
    def show_record(
        self,
        record: Record,
        marks: Mapping[str, Passages] | None = None,
        *,
        above: Text | None = None,
        below: Text | None = None,
        keep: bool = False,
        reveal: str = "",
    ) -> None:
        """`marks` maps a colour ("term", "label", "own") to passages; `reveal` scrolls to one's first."""
        marks = marks or {}
        title = _marked(record.title or "(no title)", "title", marks)
        title.stylize_before(style("heading"))
        abstract = _marked(record.abstract, "abstract", marks) or styled("No abstract.", "quiet")
        parts = [above, Text("\n").join([title, styled(_citation(record), "quiet")]), abstract]
        if record.mesh:
            parts.append(_listed("MeSH", [_heading(heading, "mesh", marks) for heading in record.mesh]))
        if keywords := record.subject_keywords:
            parts.append(_listed("Keywords", [_heading(word, "keywords", marks) for word in keywords]))
        text = Text("\n\n").join(part for part in (*parts, below) if part)
        first = [span.start for span in text.spans if reveal and span.style is style(reveal)]
        self.show(text, keep=keep, reveal=min(first, default=None))


def _marked(content: str, part: str, marks: Mapping[str, Passages]) -> Text:
    text = Text(clean(content))
    for name, passages in marks.items():
        for begin, end in passages.get(part, ()):
            text.stylize(style(name), begin, end)
    return text


def _descriptor(heading: str) -> str:
    return Heading.parse(heading).descriptor.lower()


def _heading(heading: str, part: str, marks: Mapping[str, Passages]) -> Text:
    text = Text(clean(heading))
    for name, passages in marks.items():
        if _descriptor(heading) in map(_descriptor, passages.get(part, ())):
            text.stylize(style(name))
    return text


def _listed(name: str, items: list[Text]) -> Text:
    return Text.assemble(styled(f"{name}: ", "quiet"), Text("; ").join(items))


def _citation(record: Record) -> str:
    authors = "; ".join(record.authors[:_AUTHORS_SHOWN]) + " et al." * (len(record.authors) > _AUTHORS_SHOWN)
    name = f"PMID {record.pmid}" if record.pmid == record.id else record.id
    doi = f"doi:{record.doi}" if record.doi and record.doi != record.id else ""
    parts = (authors, record.journal, str(record.year or ""), ", ".join(record.publication_types), name, doi)
    return " · ".join(filter(None, parts))
