"""One reader for every format that is made of tagged lines. `dialects` says how each one looks."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain

from engine.records import ORIGINAL_PREFIX, Record
from engine.sources.batches import Parsing, RecordText
from engine.sources.fields import unwrapped
from engine.sources.findings import Findings, Placed
from engine.sources.text import check_length, whole_lines
from engine.sources.vendors import TAGS, Names

ABSTRACT_MARK = "\ufffc"  # stands for the abstract in a record's original, which then need not hold it twice

_WRAP = re.compile("\n[ \t]+")
_PADDED_FIELD = re.compile(r"\n([A-Z][A-Z]++) *+-(?<=\n.....) (\S.*+)")
_OPENING = 60  # characters by which an abstract is found, since a search for all of it is slow
_FEW_RECORDS = 100_000  # characters, which `_parted` can take as one piece
_ENDING = re.compile(r"\n[ \t]*ER\b[^\w\n]*$", re.M)
_LONGEST_ENDING = 300  # characters, with the line that may follow it
_FILE_TAGS = ("FN", "VR", "EF")  # Web of Science's, around all of its records


class Tags(dict[str, list[str]]):
    """One record's values by tag. Where several tags are named, the first that has a value is used."""

    __slots__ = ("pairs",)

    def __init__(self, pairs: Sequence[tuple[str, str]]) -> None:
        self.pairs = pairs  # in the order of the file
        grouped: dict[str, list[str]] = {}  # a plain dict is quicker to fill
        for tag, value in pairs:
            if tag in grouped:
                grouped[tag].append(value)
            else:
                grouped[tag] = [value]
        self.update(grouped)

    def all(self, *names: str) -> list[str]:
        for name in names:
            if name in self:
                return self[name]
        return []

    def one(self, *names: str) -> str:
        for name in names:
            if name in self:
                return self[name][0]
        return ""

    def each(self, *names: str) -> list[str]:
        values: list[str] = []
        for name in names:
            values += self.get(name, ())
        return values

    def text(self, *names: str) -> str:
        """A paragraph for each time that the tag is given."""
        values = self.all(*names)
        return unwrapped(values[0]) if len(values) == 1 else "\n".join(dict.fromkeys(map(unwrapped, values)))

    def lines(self, *names: str) -> list[str]:
        """EndNote writes a tag once, and then an item a line."""
        return "\n".join(self.all(*names)).split("\n")

    def terms(self, *names: str) -> list[str]:
        """Items parted by semicolons or by new lines."""
        return re.split("[;\n]", joined(self.each(*names)))

    def first(self, parse: Callable[[str], object], *names: str) -> str:
        """The first value that `parse` makes something of."""
        for name in names:
            for value in self.get(name, ()):
                if parse(value := value.strip()):
                    return value
        return ""


def joined(values: Sequence[str]) -> str:
    """A line for each item. An indented line carries on the one before."""
    text = "\n".join(values)
    return _WRAP.sub(" ", text.replace(" \n", "\n")) if "\n" in text else text


@dataclass(frozen=True)
class Dialect:
    """Each pattern is of the start of a line."""

    name: str
    sign: str  # what only this format has
    tag: str  # any tag with what follows it, up to the value. Its one group is the tag's name.
    convert: Callable[[Tags, str], Record]  # given the dialect's name
    opener: str = ""  # the tag that a record has once, and as a rule starts with
    other_openers: tuple[str, ...] = ()
    separator: str = ""  # a line before each record
    closing: str = ""
    last_tag: str = ""  # without a closing line, what the vendor ends each record with
    weak_sign: str = ""  # what it has, if no other format's sign is there
    wrap: str = ""  # starts a line that only carries on the one before

    @property
    def names(self) -> Names:
        return TAGS[self.name]

    @cached_property
    def field_of(self) -> dict[str, str]:
        return {tag: field for field, tags in reversed(self.names.items()) for tag in tags}

    @cached_property
    def once(self) -> tuple[str, ...]:
        """The tags that tell of a second record when they recur. A closing line may follow two titles."""
        titles = () if self.closing else self.names["title"][:1]
        return tuple(filter(None, (self.opener, *titles)))

    @cached_property
    def text_tags(self) -> frozenset[str]:
        return frozenset(
            (self.opener, *self.other_openers, *self.names["title"][:2], *self.names["abstract"])
        )

    @cached_property
    def field(self) -> re.Pattern[str]:
        """A tag and its value, which runs on to the next tag and is not blank."""
        # A pattern that starts with a line feed is far quicker to find than one that starts with ^.
        any_tag = re.sub(r"\((?!\?)", "(?:", self.tag)
        blank = rf"(?:(?=\S)|(?:[^\S\n]|\n(?!{any_tag}))*+)"
        return re.compile(rf"\n{self.tag}{blank}(.++(?:\n .*+|\n(?!{any_tag}).*+)*+)", re.M)

    def tags(self, text: str) -> Tags:
        if self.wrap:  # where each line has a padded tag, a far simpler pattern does
            pairs = _PADDED_FIELD.findall(text)
            if len(pairs) == text.count("\n") - text.startswith("\n\n"):
                return Tags(pairs)
        return Tags(self.field.findall(text))

    def unwrapped(self, text: str) -> str:
        if not self.wrap:
            return text
        *lines, last = text.split(self.wrap)
        return " ".join([*map(str.rstrip, lines), last])

    def record(self, tags: Tags, text: str) -> Record:
        """With its text as its original."""
        record = self.convert(tags, self.name)
        if record.abstract and ABSTRACT_MARK not in text:
            written = tags.one(*self.names["abstract"])
            if written == record.abstract or unwrapped(written) == record.abstract:
                at = text.find(written[:_OPENING])
                is_value = at - text.rfind("\n", 0, at) <= len("\nOAB -  ") and text[at - 1] == " "
                if is_value and text.startswith(written, at):
                    text = f"{text[:at]}{ABSTRACT_MARK}{text[at + len(written) :]}"
        record.extra[ORIGINAL_PREFIX + self.name] = text.strip()
        return record


def read_tagged(dialect: Dialect, head: str, blocks: Iterable[str], findings: Findings) -> Parsing:
    first_tag = _first_tag(dialect, head)
    is_closed = bool(dialect.closing and re.search(f"\n{dialect.closing}", head, re.M))
    # A file of one record shows no closing line if it was cut.
    expects_end = is_closed or (
        bool(dialect.closing) and len(dialect.tags("\n" + head).all(dialect.opener)) < 2
    )
    pieces = _pieces(_boundary(dialect, head, first_tag, is_closed), blocks, findings.file)
    return Parsing(partial(_parse, dialect, first_tag, expects_end), pieces, findings)


def _first_tag(dialect: Dialect, head: str) -> str:
    """What this file starts its first record with."""
    for paragraph in head.split("\n\n"):
        tags = [tag for tag in dialect.tags("\n" + paragraph) if tag not in _FILE_TAGS]
        if not dialect.text_tags.isdisjoint(tags):
            return tags[0]
    return dialect.opener


def _boundary(dialect: Dialect, head: str, first_tag: str, is_closed: bool) -> re.Pattern[str]:
    """Where this file surely has a break between records. `_parted` finds the others."""

    def line(*tags: str) -> str:
        return rf"(?=%?(?:{'|'.join(map(re.escape, tags))})(?![A-Z\d])){dialect.tag}"

    closing = f"|(?P<closing>{dialect.closing})" if dialect.closing else ""
    if dialect.separator:
        return re.compile(f"\n(?:{dialect.separator})", re.M)
    if is_closed:
        return re.compile(f"\n{closing[1:]}", re.M)
    is_double_spaced = not re.search(r"\S\n\S", head)
    starts = (first_tag,) if is_double_spaced else (first_tag, dialect.opener, *dialect.other_openers)
    gap = f"\n(?={line(*starts)})"  # two line feeds in a row are found far sooner than a choice after one
    after_gap = re.compile(f"\n(?:{gap}{closing})" if closing else f"\n{gap}", re.M)
    if len(head) < _FEW_RECORDS or after_gap.search(head, len(head) // 2):
        return after_gap
    if first_tag in (*dialect.once, *dialect.other_openers):
        return re.compile(f"\n(?:{line(first_tag)}{closing})", re.M)
    return re.compile(f"\n(?P<closing>(?!{line(first_tag)}).*)(?=\n{line(first_tag)})", re.M)


def _pieces(boundary: re.Pattern[str], blocks: Iterable[str], file: str) -> Iterator[RecordText]:
    """The text between boundaries, from the line feed before it. The last one's context is the one before."""
    text, line, earlier = "", 1, ""
    for block in whole_lines(chain("\n", blocks), file):
        text, done = text + block, 0
        for found in boundary.finditer(text):
            end = found.end() if found.lastgroup == "closing" else found.start()
            if end + 1 >= len(text):
                break  # what closes the record may go on in the next block
            if end > done:
                earlier = text[done:end]
                yield RecordText(line, earlier)
                line, done = line + earlier.count("\n"), end
        text = text[done:]
        check_length(text, file, f"line {line}")
    if (last := boundary.search(text)) and last.lastgroup == "closing":
        yield RecordText(line, text[: last.end()])
    else:
        yield RecordText(line, text, earlier)


def _parse(
    dialect: Dialect, first_tag: str, expects_end: bool, pieces: Sequence[RecordText], findings: Findings
) -> Placed:
    seen: dict[str, object] = {}
    pmid_tag, has_ids = "", False
    for line, whole, earlier in pieces:
        parts = _parted(dialect, first_tag, whole)
        for start, text, tags in parts:
            if dialect.text_tags.isdisjoint(tags):
                continue  # what vendors put between records
            is_first = dialect.separator and start == parts[0][0]
            place = f"line {line if is_first else line + whole.count(chr(10), 0, start)}"
            if earlier is not None and start == parts[-1][0]:
                before = parts[-2][1] if len(parts) > 1 else earlier
                if findings.is_cut or expects_end or _lacks_end(dialect, text, before):
                    if not text.endswith("\n"):
                        findings.lose_last(place)
                        break
                    findings.cut_short(place, "its last record has no end, and may lack fields")
            seen.update(tags)
            record = dialect.record(tags, text)
            if record.pmid and not pmid_tag:  # vendors put it under tags of their own
                pmid_tag = next((tag for tag, value in tags.pairs if record.pmid in value), "")
            has_ids = has_ids or bool(record.id)
            yield place, record
    for tag in seen:
        field = dialect.field_of.get(tag, "pmid" if tag == pmid_tag else "")
        findings.saw(tag, "" if field == "id" and not has_ids else field)


def _parted(dialect: Dialect, first_tag: str, text: str) -> list[tuple[int, str, Tags]]:
    """The records in a piece, each from its first tag, with where that is. As a rule there is one."""
    if dialect.closing and (ending := _ENDING.search(text, max(0, len(text) - _LONGEST_ENDING))):
        text = text[: ending.start()] + text[ending.end() :]
    tags = dialect.tags(whole := dialect.unwrapped(text))
    if not tags:
        return []
    is_one = not [tag for tag in dialect.once if tag in tags and len(tags[tag]) > 1]
    if is_one and (opening := tags.pairs[0][0]) in (first_tag, dialect.opener):
        is_after_gap = whole.startswith(opening, 2) and whole.startswith("\n\n")
        start = 1 if is_after_gap else dialect.field.search(whole).start()  # type: ignore[union-attr]
        return [(start, whole[start:], tags)]
    starts = _starts(dialect, first_tag, list(dialect.field.finditer(text)))
    spans = zip(starts, [*starts[1:], len(text)], strict=True)
    parts = [(start, dialect.unwrapped(text[start:end])) for start, end in spans]
    return [(start, part, dialect.tags(part)) for start, part in parts]


def _starts(dialect: Dialect, first_tag: str, fields: Sequence[re.Match[str]]) -> list[int]:
    """Where a tag that comes once recurs, a record has started: most likely after a gap, at the first tag."""
    starts, seen, previous = [fields[0].start()], set[str](), ""
    best = (
        False,
        False,
        0,
    )  # the likeliest start since the last such tag: after a gap, at the first tag, where
    for field in fields:
        tag, at = field[1], field.start()
        here = (field.string[at - 1 : at] == "\n", tag == first_tag != previous, at)
        best = max(best, here)
        if tag in dialect.once:
            if tag in seen and (tag == dialect.opener or any(best[:2])):
                starts.append(best[2])
                seen.clear()
            elif not seen and dialect.closing and (best[0] or previous in _FILE_TAGS):
                starts.append(best[2])  # what stood before it may be no record
            seen.add(tag)
            best = (False, False, 0)
        previous = tag
    return list(dict.fromkeys(starts))


def _lacks_end(dialect: Dialect, text: str, earlier: str) -> bool:
    """Without a closing line, the record before shows what to expect. PubMed's books end otherwise."""
    ending = f"\n{dialect.last_tag}  - "
    if dialect.last_tag and ending in earlier:
        return ending not in text and "\nBTI - " not in text and not text.endswith("\n\n")
    # An abstract that stops in mid-sentence, where the one before has its full stop.
    last, before = (dialect.tags(record).one("AB", "X").rstrip() for record in (text, earlier))
    return last[-1:].isalnum() and text.endswith(last) and before.endswith(".")
