"""HGNC's genes as concepts. Most of the work is keeping out symbols that mean something else."""

import lzma
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from engine.labels.forms import key, uninverted, words_of
from engine.labels.vocabulary import Concept, Rule, Synonym

_CODE = re.compile(r"[A-Za-z]{3,}-?\d[\w-]*|[A-Za-z]+\d+[A-Za-z]+\d*")
_ABOUT_A_GENE = re.compile(r"(\S+) (?:Genes?|Protein)")
_LONGEST_NAME = 6  # words


class Gene(NamedTuple):
    symbol: str
    name: str
    aliases: list[str]


def table_bytes(genes: Sequence[Gene]) -> bytes:
    return lzma.compress(
        "".join(f"{symbol}\t{name}\t{'|'.join(more)}\n" for symbol, name, more in genes).encode()
    )


def gene_concepts(table: Path, lists: Mapping[str, str], bit: int, mesh: Sequence[Concept]) -> list[Concept]:
    """The concepts that follow `mesh` in a vocabulary. A heading that names one gene comes to imply it."""
    rows = (line.split("\t") for line in lzma.decompress(table.read_bytes()).decode().splitlines())
    genes = [Gene(symbol, name, aliases.split("|") if aliases else []) for symbol, name, aliases in rows]
    sets = {name: set(words.split()) for name, words in lists.items()}
    claims = Counter(_squeezed(text) for gene in genes for text in {gene.symbol, *gene.aliases})
    concepts = [
        Concept(gene.symbol, list(_synonyms(gene, sets, claims)), bit, is_heading=False) for gene in genes
    ]

    by_symbol = {gene.symbol: len(mesh) + at for at, gene in enumerate(genes)}
    for alias, symbol in (pair.split("=") for pair in sorted(sets["trusted"]) if "=" in pair):
        is_word = alias.isalpha() and not alias.islower()
        concepts[by_symbol[symbol] - len(mesh)].synonyms.append(
            Synonym(alias, Rule.SYMBOL if is_word else Rule.ANY)
        )
    by_name = {
        key(term.text): len(mesh) + at
        for at, concept in enumerate(concepts)
        for term in concept.synonyms
        if term.rule == Rule.ANY
    }
    for heading in mesh:
        texts = [term.text for term in heading.synonyms]
        symbols = [about[1] for about in map(_ABOUT_A_GENE.fullmatch, texts) if about]
        meant = {by_symbol[symbol] for symbol in symbols if symbol in by_symbol and _CODE.fullmatch(symbol)}
        if named := by_name.get(key(uninverted(heading.name))):
            meant = {named}
        if len(meant) == 1:
            heading.implies += meant
    return concepts


def _synonyms(gene: Gene, lists: Mapping[str, set[str]], claims: Counter[str]) -> Iterator[Synonym]:
    words = words_of(gene.name)
    if 0 < len(words) <= _LONGEST_NAME and "(" not in gene.name:
        # In most texts "insulin" is a treatment and "albumin" a laboratory value.
        is_plain = len(words) == 1 or gene.symbol in lists["measured"]
        yield Synonym(gene.name, Rule.CUED_NAME if is_plain else Rule.ANY)
    if words[:1] == ["microrna"]:
        yield Synonym(gene.name.replace("microRNA", "miR"))
    if interleukin := re.fullmatch(r"IL(\d+[A-Z]?)", gene.symbol):
        yield Synonym(f"IL-{interleukin[1]}", Rule.NAME)
    if gene.symbol not in lists["never"] and len(gene.symbol) > 2:
        yield Synonym(gene.symbol, _rule(gene.symbol, lists))
    for alias in gene.aliases:
        code = _squeezed(alias)
        if len(code) > 3 and code not in lists["never"] and claims[code] == 1 + (code == gene.symbol):
            yield Synonym(alias, Rule.CUED_SYMBOL)


def _rule(symbol: str, lists: Mapping[str, set[str]]) -> Rule:
    if symbol in lists["doubtful"]:
        return Rule.CUED_SYMBOL
    if _CODE.fullmatch(symbol):
        return Rule.NAME  # a mouse's gene has only its first letter in capitals
    is_sure = len(symbol) >= 5 or symbol in lists["trusted"] or re.fullmatch(r"(CD|IL)\d+", symbol)
    return Rule.SYMBOL if is_sure else Rule.CUED_SYMBOL


def _squeezed(text: str) -> str:
    return text.replace("-", "").upper()
