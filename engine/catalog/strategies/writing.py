"""A strategy in the syntax of PubMed or of Ovid MEDLINE."""

from collections.abc import Callable, Sequence

from engine.catalog.strategies.entries import SearchEntry, fewest


def pubmed_block(entries: Sequence[SearchEntry]) -> str:
    """PubMed drops a phrase that its phrase index lacks, unless it is asked for as words 0 apart."""
    headings = [
        f'"{_spelt(entry.heading)}"[{"pt" if entry.is_type else "mh"}]' for entry in entries if entry.heading
    ]
    texts = [f'"{text}"[tiab:~0]' if " " in text else f"{text}[tiab]" for text in _texts(entries)]
    return f"({' OR '.join(headings + texts)})"


def ovid_block(entries: Sequence[SearchEntry]) -> str:
    """Quotes keep "and", and Ovid's other reserved words, from being read as syntax."""
    forms = (('"{}".pt.' if entry.is_type else 'exp "{}"/', entry.heading) for entry in entries)
    headings = [form.format(_spelt(heading)) for form, heading in forms if heading]
    texts = " or ".join(text if text.endswith("*") else f'"{text}"' for text in _texts(entries))
    return f"({' or '.join([*headings, f'({texts}).ti,ab,kf.'] if texts else headings)})"


# For each syntax, what writes a block and what joins the blocks.
SYNTAXES: dict[str, tuple[Callable[[Sequence[SearchEntry]], str], str]] = {
    "pubmed": (pubmed_block, " AND "),
    "ovid": (ovid_block, " and "),
}


def _texts(entries: Sequence[SearchEntry]) -> tuple[str, ...]:
    return fewest([text for entry in entries for text in entry.texts])


def _spelt(heading: str) -> str:
    return heading.replace("&", "and")
