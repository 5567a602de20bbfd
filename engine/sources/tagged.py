"""One reader for every format that is made of tagged lines. `dialects` says what the tags mean."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain

from engine.lazy import cached_property
from engine.records import Record
from engine.sources.fields import unwrapped
from engine.sources.findings import Findings, Placed
from engine.sources.text import check_length, whole_lines

_TEXT_TAGS = ("TI", "T1", "AB", "N2", "T", "X")


class Tags(dict[str, list[str]]):
    """One record's values by tag. Where several tags are named, the first that has a value is used."""

    __slots__ = ()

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
        """Items parted by semicolons or by new lines. An indented line carries on the one before."""
        return re.split("[;\n]", re.sub("\n[ \t]+", " ", "\n".join(self.each(*names))))

    def first(self, parse: Callable[[str], object], *names: str) -> str:
        """The first value that `parse` makes something of."""
        return next(filter(parse, map(str.strip, self.each(*names))), "")

    def named(self, names: Mapping[str, str]) -> dict[str, str]:
        return {name: " ".join(" ".join(self[tag]).split()) for tag, name in names.items() if tag in self}


@dataclass(frozen=True)
class Dialect:
    """Each pattern is of the start of a line."""

    name: str
    sign: str  # what only this format has
    tag: str  # any tag with what follows it, up to the value. Its one group is the tag's name.
    opening: str
    convert: Callable[[Tags], Record]
    closing: str = ""
    wanted: str = ""  # if given, other tags are passed over, which is quicker
    last_tag: str = ""  # without a closing line, what the vendor ends each record with

    def find_sign(self, text: str) -> re.Match[str] | None:
        return re.search(f"\n(?:{self.sign})", "\n" + text)

    def tags(self, text: str) -> Tags:
        tags = Tags()
        for tag, value in self._field.findall(text):
            if tag in tags:
                tags[tag].append(value)
            else:
                tags[tag] = [value]
        return tags

    @cached_property
    def boundary(self) -> re.Pattern[str]:
        # A pattern that starts with a line feed is far quicker to find than one that starts with ^.
        closing = self.closing and f"|(?P<closing>{self.closing})"
        return re.compile(f"\n(?:{self.opening}{closing})", re.M)

    @cached_property
    def _field(self) -> re.Pattern[str]:
        """A tag and its value, which runs on to the next tag and is not blank."""
        any_tag = re.sub(r"\((?!\?)", "(?:", self.tag)
        blank = rf"(?:(?=\S)|(?:[^\S\n]|\n(?!{any_tag}))*+)"
        return re.compile(rf"\n{self.wanted or self.tag}{blank}(.++(?:\n .*+|\n(?!{any_tag}).*+)*+)", re.M)


def read_tagged(dialect: Dialect, blocks: Iterable[str], findings: Findings) -> Placed:
    earlier = ""  # the record before this one
    for line, text, is_last in _pieces(dialect, blocks, findings.file):
        tags, place = dialect.tags(text), f"line {line}"
        if tags.keys().isdisjoint(_TEXT_TAGS) and not dialect.boundary.match(text):
            continue  # what vendors put between records
        if is_last and (findings.is_cut or _lacks_end(dialect, text, earlier)):
            if not text.endswith("\n"):
                findings.lose_last(place)
                return
            findings.cut_short(place, "its last record has no end, and may lack fields")
        if dialect.last_tag and len(tags.all("TI")) > 1:
            # Some record lacks the tag that opens one, so only an empty line parts it from this.
            for part in re.split("\n(?=\n[A-Z])", text):
                yield f"line {line + part.startswith(chr(10) * 2)}", dialect.convert(dialect.tags(part))
                line += part.count("\n") + 1
        else:
            yield place, dialect.convert(tags)
        earlier = text


def _lacks_end(dialect: Dialect, text: str, earlier: str) -> bool:
    """Without a closing line, the record before shows what to expect. PubMed's books end otherwise."""
    if dialect.closing:
        return True
    ending = f"\n{dialect.last_tag}  - "
    if dialect.last_tag and ending in earlier:
        return ending not in text and "\nBTI - " not in text
    # An abstract that stops in mid-sentence, where the one before has its full stop.
    last, before = (dialect.tags(record).one("AB", "X").rstrip() for record in (text, earlier))
    return last[-1:].isalnum() and text.endswith(last) and before.endswith(".")


def _pieces(dialect: Dialect, blocks: Iterable[str], file: str) -> Iterator[tuple[int, str, bool]]:
    """The text between boundaries, from the line feed before it, with its line and whether it is the last."""
    text, line = "", 1
    for block in whole_lines(chain("\n", blocks), file):
        text, done = text + block, 0
        for found in dialect.boundary.finditer(text):
            if found.start() > done:
                yield line, text[done : found.start()], False
            end = found.end() if found.lastgroup else found.start()
            line, done = line + text.count("\n", done, end), end
        text = text[done:]
        check_length(text, file, f"line {line}")
    yield line, text, True
