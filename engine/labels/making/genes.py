"""HGNC's genes as concepts, with their aliases and the names of their proteins."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from engine.labels import shipped
from engine.labels.folding import keys_of
from engine.labels.forms import uninverted, words_of
from engine.labels.making import tables
from engine.labels.making.lists import listed, lists, words
from engine.labels.making.odds import entry, is_stop_word, symbol_case
from engine.labels.vocabulary import SURE, TECHNICAL, Case, NamedConcept, Provenance, Synonym, Trait

_ABOUT_A_GENE = re.compile(r"(?:Proto-Oncogene Proteins? |Genes? )?(\S+)(?: Genes?| Protein| Antigens?)?")
_NUMBERED = re.compile(r"(.+?),? (?:type |member |subunit )?(\d+[A-Za-z]?|[A-Z]\d*|alpha|beta|gamma)")
_LONGEST_NAME = 7  # words
_ALIAS, _SHARED, _ELSEWHERE, _ORDINARY, _MEASURED = -15, -55, -60, -25, -35
_PROTEIN = re.compile(
    r".*(\d|ase|receptor|factor|protein|ligand|antigen|gene|peptide|subunit|channel|transporter|in)s?\b.*",
    re.I,
)


def gene_concepts(
    proteins: Sequence[NamedConcept], mesh: Sequence[NamedConcept], home: int
) -> list[NamedConcept]:
    """A heading that names one gene gives it its terms, and comes to imply it."""
    more = lists("genes")["more"]
    genes = {
        symbol: [symbol, name, *tables.items(aliases), *tables.items(proteins)]
        for symbol, name, aliases, proteins in tables.read(shipped.GENES)
    }
    _take_headings(genes, proteins)
    disorders = set(
        keys_of(
            [
                term.text
                for concept in mesh
                if concept.foci & shipped.BITS["Diseases"]
                for term in concept.synonyms
                if term.trait != Trait.SYMBOL
            ]
        )
    )
    others = set(keys_of([term.text for concept in mesh if not concept.implies for term in concept.synonyms]))
    genes = {symbol: list(_forms([*names, *listed(more.get(symbol, ""))])) for symbol, names in genes.items()}
    keys = iter(keys_of([text for texts in genes.values() for text in texts]))
    keyed = {symbol: [(next(keys), text) for text in texts] for symbol, texts in genes.items()}
    claims = Counter(key for terms in keyed.values() for key in {key for key, _ in terms})
    usual = {text: symbol for symbol, texts in more.items() for text in listed(texts)}
    chosen = dict(zip(keys_of(list(usual)), usual.values(), strict=True))
    owners = dict(zip(keys_of(list(genes)), genes, strict=True)) | chosen

    concepts = []
    for symbol, terms in keyed.items():
        synonyms: dict[int, Synonym] = {}
        for key, text in terms:
            synonym = _rated(text, symbol)
            if chosen.get(key) == symbol:
                synonym = synonym._replace(odds=max(synonym.odds, 10))
            elif claims[key] > 1 and owners.get(key) != symbol:
                synonym = synonym._replace(odds=min(synonym.odds, 0) + _SHARED + _ALIAS * (key in owners))
            elif key in disorders and text != symbol:
                continue
            elif (
                key in others and text not in genes[symbol][:2]
            ):  # a disease, a chemical or a family of proteins
                synonym = synonym._replace(odds=min(synonym.odds, 0) + _ELSEWHERE)
            if symbol not in (text, chosen.get(key)) and synonym.odds < SURE:
                synonym = synonym._replace(origin=Provenance.VARIANT)
            if re.fullmatch(r"[A-Z]{2}\d", symbol) and symbol[:2].title() in words("terms", "elements"):
                synonym = synonym._replace(case=synonym.case & ~Case.CAPITALISED)  # Ca2+ is no CA2
            known = synonyms.setdefault(key, synonym)
            synonyms[key] = known._replace(case=known.case | synonym.case)
        first, *aliases = synonyms.values()
        usable = [synonym for synonym in aliases if synonym.case]
        concepts.append(NamedConcept([first, *usable], symbol, shipped.BITS["Genes"], home))
    return concepts


def _take_headings(genes: dict[str, list[str]], mesh: Sequence[NamedConcept]) -> None:
    named = defaultdict(set)
    texts = [(text, symbol) for symbol, names in genes.items() for text in names]
    for key, (text, symbol) in zip(keys_of([text for text, _ in texts]), texts, strict=True):
        if (
            " " in text
            or (len(text) > 3 and not text.isalpha())
            or text == genes[symbol][1]
            or (text == symbol and len(text) > 3)
        ):
            named[key].add(symbol)
    terms = [
        (heading, term.text)
        for heading in mesh
        for term in heading.synonyms
        if term.case and not heading.foci & shipped.BITS["Drugs"]
    ]
    bare = [about[1] if (about := _ABOUT_A_GENE.fullmatch(text)) else text for _, text in terms]
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    for (heading, _), key in zip(terms, keys_of(bare), strict=True):
        if len(named.get(key, ())) == 1:
            votes[heading.id].update(named[key])
    for heading in mesh:
        if len(votes.get(heading.id, ())) == 1:
            [symbol] = votes[heading.id]
            # A heading in the plural is a family, unless MeSH writes all of its kind so.
            if heading.name.endswith("s") and not heading.name.startswith(("Genes", "Proto", "Receptors")):
                continue
            heading.implies = True
            genes[symbol] += [
                uninverted(heading.name),
                *(term.text for term in heading.synonyms if term.case),
            ]


def _forms(names: list[str]) -> Iterator[str]:
    for name in names:
        name = re.sub(r" ?\(.*?\)|, \d+ ?kDa?$", "", name)
        yield name
        if name.startswith("microRNA"):
            yield name.replace("microRNA", "miR")
        if about := re.fullmatch(r"(\S*[\dA-Z]\S*\d\S*) (?:Genes?|Protein|Antigens?)", name):
            yield about[1]
        if (numbered := _NUMBERED.fullmatch(name)) and " " in name:
            yield f"{numbered[1]} {numbered[2]}"
            if numbered[1].endswith(" receptor") and len(name.split()) == 3:
                yield f"{name.split()[0]} {numbered[2]} receptor"


def _rated(text: str, symbol: str) -> Synonym:
    parts, letters = words_of(text), sum(map(str.isalpha, text))
    if not letters or len(parts) > _LONGEST_NAME or text.upper() in words("genes", "never"):
        return Synonym(text, 0)
    is_name = any(len(word) > 4 and word[1:].islower() and word.isalpha() for word in re.split("[ ,-]", text))
    if is_name and all(map(entry, parts)) and not _PROTEIN.fullmatch(text):  # "heart muscle", "fused"
        return Synonym(text, 0)
    if is_name and len(parts) > 1:
        return Synonym(
            text, Case.ANY, _MEASURED if symbol in words("genes", "measured") else SURE, Trait.GENE
        )
    if is_name:
        # In most texts "insulin" is a treatment and "albumin" a laboratory value.
        known = entry(text)
        odds = TECHNICAL - 15 if not known else _MEASURED if known.share("D") == 1 else 2 * _ORDINARY
        return Synonym(text, Case.ANY, odds, Trait.GENE)
    size = sum(map(str.isalnum, text))
    if size < 2 or (is_stop_word(text) and text != symbol) or text.upper() in ("II", "III", "IV"):
        return Synonym(text, 0)
    case, is_word = symbol_case(text), text.isalpha() and entry(text) is not None
    if size > letters:
        odds = {1: -30, 2: -5}.get(letters, 20) + 8 * (size > 4)
        stem = parts[0].rstrip("0123456789")  # "min-1" and "pin 1" are no genes
        if letters > 2 and not entry(stem) and not is_stop_word(stem):
            case = Case.ANY
        elif case == Case.LOWER and size < 3:
            return Synonym(text, 0)
    else:
        odds = {2: -45, 3: -15, 4: 0}.get(size, 20) + _ORDINARY * is_word * (size > 3) - 10 * is_word
        if not is_word and size > 2:
            # A mouse's gene has only its first letter in capitals. But eGFR is not EGFR.
            case = Case.UPPER | Case.CAPITALISED | (case if not text.isupper() else 0)
        elif case != Case.MIXED:
            case = Case.UPPER
    if text in words("genes", "doubtful"):
        odds = min(odds, _ORDINARY)
    return Synonym(
        text, case, odds if text == symbol else odds + _ALIAS - 10 * (size == letters == 3), Trait.GENE
    )
