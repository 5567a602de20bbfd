"""A record as written, with passages marked."""

from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from typing import Any

from rich.text import Text

from engine.index.notation import mark_terms
from engine.labels.model import Passage
from engine.records import Heading, Record
from thematic_tui.colours import style, styled
from thematic_tui.text import clean, shortened
from thematic_tui.widgets.text_view import TextView

# {"title": [(begin, end)], "abstract": [(begin, end)], "mesh": [heading]}; any part may be missing.
# In place of a list of spans there may be a function that finds them in a text, so that only what is on
# show is searched.
Passages = Mapping[str, Any]
_LISTS = ("mesh", "keywords")
_AUTHORS_SHOWN = 6
_KEPT_TEXTS = 8  # the titles and abstracts of the record on show and of the next
_PART = 12_000  # characters that are marked and wrapped at a time; few abstracts have more


def is_long(record: Record) -> bool:
    """Too long to search for passages between two keys."""
    return len(record.title) + len(record.abstract) > 2 * _PART


def term_passages(record: Record, terms: Sequence[str]) -> Passages:
    """Where these terms, in the paper's notation, stand in a record."""
    headings = {term.partition("!")[0].rstrip("*") for term in terms if "!!" not in term}
    return {
        **dict.fromkeys(("title", "abstract"), partial(_term_spans, terms=tuple(terms))),
        **{
            part: [each for each in getattr(record, part) if _descriptor(each) in headings] for part in _LISTS
        },
    }


@lru_cache(_KEPT_TEXTS)
def _term_spans(text: str, terms: tuple[str, ...]) -> Sequence[tuple[int, int]]:
    return mark_terms(text, terms)


def label_passages(record: Record, passages: Sequence[Passage]) -> Passages:
    """What `labelling.passages` found, as the reader takes it."""
    spans = {part: [(p.begin, p.end) for p in passages if p.field == part] for part in ("title", "abstract")}
    items = {part: [getattr(record, part)[p.item] for p in passages if p.field == part] for part in _LISTS}
    return spans | items


class RecordView(TextView):
    """A long text is shown a part at a time. Scrolling past the end of one leads to the next."""

    _part = 0
    _parts = 1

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
        self._text_of = partial(_part_of, record, marks, above, below)
        self._parts = max(-(-len(record.abstract) // _PART), 1)
        if not keep:
            spans = marks.get(reveal, {}).get("abstract")
            self._part = min(spans)[0] // _PART if spans and not callable(spans) else 0
        self._part = min(self._part, self._parts - 1)
        text = self._text_of(self._part)
        first = [span.start for span in text.spans if reveal and span.style is style(reveal)]
        self.show(text, keep=keep, reveal=min(first, default=None))

    def expect(self, record: Record, marks: Mapping[str, Passages]) -> None:
        """Do beforehand the slow part of showing this record."""
        self.wrap_ahead(_part_of(record, marks, None, None, 0))

    def scroll_by(self, lines: int) -> None:
        top = self._top
        super().scroll_by(lines)
        if lines and top == self._top:
            self._turn_to(self._part + (1 if lines > 0 else -1), at_end=lines < 0)

    def action_first(self) -> None:
        super().scroll_by(-self._top)
        self._turn_to(0, at_end=False)

    def action_last(self) -> None:
        super().scroll_by(len(self._wrapped))
        self._turn_to(self._parts - 1, at_end=True)

    def notes(self) -> tuple[str, str]:
        note, below = super().notes()
        return (
            note,
            f"{below} part {self._part + 1:,} of {self._parts:,}".strip() if self._parts > 1 else below,
        )

    def _turn_to(self, part: int, at_end: bool) -> None:
        if part != self._part and 0 <= part < self._parts:
            self._part, text = part, self._text_of(part)
            self.show(text, reveal=len(text) if at_end else None)


def _part_of(
    record: Record, marks: Mapping[str, Passages], above: Text | None, below: Text | None, part: int
) -> Text:
    begin, end = (_word_break(record.abstract, at * _PART) for at in (part, part + 1))
    blocks = [
        _marked(record.abstract[begin:end], "abstract", marks, begin) or styled("No abstract.", "quiet")
    ]
    if part == 0:
        title = _marked(shortened(record.title, _PART) or "(no title)", "title", marks)
        title.stylize_before(style("heading"))
        blocks[:0] = [above or Text(), Text("\n").join([title, styled(_citation(record), "quiet")])]
    if end >= len(record.abstract):
        if record.mesh:
            blocks.append(_listed("MeSH", [_heading(heading, "mesh", marks) for heading in record.mesh]))
        if keywords := record.subject_keywords:
            blocks.append(_listed("Keywords", [_heading(word, "keywords", marks) for word in keywords]))
        blocks.append(below or Text())
    return Text("\n\n").join(filter(None, blocks))


def _word_break(text: str, at: int) -> int:
    """The start of the word at this place, or the place itself in a text without spaces."""
    return at if at >= len(text) else text.rfind(" ", max(at - _PART // 2, 0), at) + 1 or at


def _marked(content: str, field: str, marks: Mapping[str, Passages], offset: int = 0) -> Text:
    """`content` begins at `offset` in its field."""
    text = Text(clean(content))
    for name, passages in marks.items():
        spans = passages.get(field, ())
        for begin, end in spans(content) if callable(spans) else ((b - offset, e - offset) for b, e in spans):
            if end > 0:
                text.stylize(style(name), max(begin, 0), end)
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
    authors = "; ".join(record.authors[:_AUTHORS_SHOWN])
    if len(record.authors) > _AUTHORS_SHOWN:
        authors += " et al."
    name = f"PMID {record.pmid}" if record.pmid == record.id else record.id
    doi = f"doi:{record.doi}" if record.doi and record.doi != record.id else ""
    parts = (authors, record.journal, str(record.year or ""), ", ".join(record.publication_types), name, doi)
    return shortened(" · ".join(filter(None, parts)), _PART)
