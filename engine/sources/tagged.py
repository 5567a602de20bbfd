"""One reader for every format that is made of tagged lines. `dialects` says how they differ."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from engine.errors import InputError
from engine.sources import limits
from engine.sources.dialects import Dialect, Tags
from engine.sources.findings import Findings, Placed
from engine.sources.text import check_length, whole_lines


def read_tagged(dialect: Dialect, blocks: Iterable[str], findings: Findings) -> Placed:
    opening, closing, single = dialect.opening, dialect.closing, dialect.single
    tags: Tags = {}
    start = size = 0
    first_tag = last_tag = value = ""
    endings: list[str] = []  # the last tag of the first few records
    between = bool(dialect.closing)  # what stands between records is not part of either
    for line, tag, new_value in _fields(dialect.tag, blocks, findings.file):
        if between and tag in opening and dialect.is_filler(tags):
            tags = {}
        if tags and (
            tag in opening
            or (tag in single and tag in tags)
            or (value.endswith("\n") and not closing and tag in (first_tag, *single[:1]))
        ):
            yield f"line {start}", dialect.record(tags)
            endings, tags = [*endings[-20:], last_tag], {}
        value, last_tag = new_value, tag
        if tag == closing:
            # A record whose opening line is lost is still a record.
            if tags and not (between and dialect.is_filler(tags)):
                yield f"line {start}", dialect.record(tags)
            tags, between = {}, True
        elif tag in tags:
            tags[tag].append(value)
        else:
            if not tags:
                start, size, first_tag = line, 0, first_tag or tag
            tags[tag] = [value]
        size += len(value) + 8
        if size > limits.RECORD_CHARACTERS:
            raise InputError(findings.file, limits.TOO_LONG, f"line {start}")
        if tag in opening:
            between = False
    if tags and not (between and dialect.is_filler(tags)):
        whole_line = value.endswith("\n")
        if not findings.is_cut and not dialect.ends_early(tags, endings, whole_line):
            yield f"line {start}", dialect.record(tags)
        elif whole_line:
            findings.cut_short(f"line {start}", "its last record has no end, and may lack fields")
            yield f"line {start}", dialect.record(tags)
        else:
            findings.lose_last(f"line {start}")


def _fields(pattern: re.Pattern[str], blocks: Iterable[str], file: str) -> Iterator[tuple[int, str, str]]:
    """Each tag with its line number and its value, which runs on to the next tag."""
    line, tag, value = 0, "", ""
    for block in whole_lines(chain("\n", blocks), file):
        # The pattern starts with the line feed before a tag, which is far quicker to find than `^`.
        if value.endswith("\n"):
            value, block = value[:-1], "\n" + block
        parts = pattern.split(block)
        value += parts[0]
        for following, text in zip(parts[1::2], parts[2::2], strict=True):
            if tag:
                yield line, tag, value
            line += value.count("\n") + 1
            tag, value = following, text
        check_length(value, file, f"line {line}")
    if tag:
        yield line, tag, value
