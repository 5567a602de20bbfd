"""Records written as each vendor would, independently of the product's own exports."""

import csv
import io
import json
import textwrap
import zipfile
from xml.sax.saxutils import escape


def _wrapped(tag, value, indent):
    lines = textwrap.wrap(str(value), 70, break_long_words=False, break_on_hyphens=False)
    return tag + f"\n{indent}".join(lines) + "\n"


def _tagged(pairs, pattern, indent):
    return "".join(_wrapped(pattern.format(tag), value, indent) for tag, value in pairs if value)


def _each(tag, values):
    return [(tag, value) for value in values]


def medline(records):
    def pairs(r):
        head = [("PMID", r.pmid), ("DP", r.year and f"{r.year} Jan"), ("TI", r.title), ("AB", r.abstract)]
        lists = [*_each("FAU", r.authors), *_each("MH", r.mesh), *_each("OT", r.keywords)]
        return [*head, *lists, ("JT", r.journal), ("AID", r.doi and f"{r.doi} [doi]"), ("SO", "J. 1:1.")]

    return "\n".join(_tagged(pairs(r), "{:4}- ", " " * 6) for r in records)


def ris(records):
    def pairs(r):
        head = [("TY", "JOUR"), ("TI", r.title), ("AB", r.abstract), ("PY", r.year), ("T2", r.journal)]
        lists = [*_each("AU", r.authors), *_each("KW", r.mesh + r.keywords)]
        return [*head, *lists, ("DO", r.doi), ("AN", r.pmid), ("DB", "PubMed")]

    return "".join(_tagged(pairs(r), "{}  - ", "  ") + "ER  - \n\n" for r in records)


def endnote(records):
    def text(r):
        head = [("0", "Journal Article"), ("T", r.title), ("X", r.abstract), ("D", r.year), ("J", r.journal)]
        rest = [*_each("A", r.authors), ("R", r.doi), ("M", r.pmid), ("W", "NLM")]
        return _tagged([*head, *rest], "%{} ", " ") + "%K " + "\n".join(r.mesh + r.keywords) + "\n"

    return "\n".join(map(text, records))


def ovid(records):
    def pairs(r):
        head = [("DB", "Ovid MEDLINE(R)"), ("UI", r.pmid), ("TI", r.title), ("AB", r.abstract)]
        lists = [*_each("AU", r.authors), *_each("MH", r.mesh), *_each("KW", r.keywords)]
        return [
            *head,
            *lists,
            ("JN", r.journal),
            ("YR", r.year),
            ("DO", r.doi and f"https://doi.org/{r.doi}"),
        ]

    return "\n".join(f"<{n}. >\n" + _tagged(pairs(r), "{}  - ", " " * 6) for n, r in enumerate(records, 1))


def wos(records):
    def text(r):
        pairs = [("TI", r.title), ("SO", r.journal), ("DE", "; ".join(r.keywords)), ("AB", r.abstract)]
        pairs += [("MH", "; ".join(r.mesh)), ("PY", r.year), ("DI", r.doi), ("PM", r.pmid)]
        authors = "AU " + "\n   ".join(r.authors) + "\n"
        return "PT J\n" + authors + _tagged(pairs, "{} ", "   ") + "ER\n\n"

    return "FN Clarivate Analytics Web of Science\nVR 1.0\n" + "".join(map(text, records)) + "EF"


def _columns(r):
    names = ("title", "abstract", "year", "authors", "journal", "mesh", "keywords", "pmid", "doi")
    return {name: getattr(r, name) for name in names}


def table(records, separator=","):
    file = io.StringIO()
    rows = [["; ".join(v) if isinstance(v, tuple) else v for v in _columns(r).values()] for r in records]
    csv.writer(file, delimiter=separator).writerows([list(_columns(records[0])), *rows])
    return file.getvalue()


def json_lines(records):
    return "".join(json.dumps(_columns(r)) + "\n" for r in records)


def json_array(records):
    return json.dumps(list(map(_columns, records)), indent=1, ensure_ascii=False)


def bibtex(records):
    def text(r):
        lists = {
            "author": " and ".join(r.authors),
            "mesh": ";".join(r.mesh),
            "keywords": ";".join(r.keywords),
        }
        fields = {name: value for name, value in (_columns(r) | lists).items() if name != "authors" and value}
        return (
            "@article{same,\n"
            + "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items())
            + "}\n"
        )

    return "\n".join(map(text, records))


def pubmed_xml(records):
    def tag(name, text):
        return f"<{name}>{escape(str(text))}</{name}>\n" if text else ""

    def heading(text):
        parts = zip(["DescriptorName"] + ["QualifierName"] * 9, text.split("/"), strict=False)
        names = (f'<{n} MajorTopicYN="{"NY"["*" in p]}">{escape(p.strip("*"))}</{n}>' for n, p in parts)
        return f"<MeshHeading>{''.join(names)}</MeshHeading>"

    def text(r):
        authors = "".join(f"<Author>{tag('CollectiveName', name)}</Author>" for name in r.authors)
        return (
            f"<PubmedArticle>\n<MedlineCitation>{tag('PMID', r.pmid)}<Article><Journal><PubDate>"
            f"{tag('Year', r.year)}</PubDate>{tag('Title', r.journal)}</Journal>"
            f"{tag('ArticleTitle', r.title)}"
            f'<ELocationID EIdType="doi">{r.doi}</ELocationID><Abstract>{tag("AbstractText", r.abstract)}'
            f"</Abstract><AuthorList>{authors}</AuthorList></Article><MeshHeadingList>"
            f"{''.join(map(heading, r.mesh))}</MeshHeadingList>"
            f"{''.join(tag('Keyword', word) for word in r.keywords)}</MedlineCitation></PubmedArticle>\n"
        )

    return f'<?xml version="1.0"?>\n<PubmedArticleSet>\n{"".join(map(text, records))}</PubmedArticleSet>\n'


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def xlsx(cells):
    """One sheet, from a map of references such as "B2" to values."""
    schemas = "http://schemas.openxmlformats.org"
    rows = "".join(
        f'<row><c r="{at}" t="inlineStr"><is><t>{value}</t></is></c></row>'
        if isinstance(value, str)
        else f'<row><c r="{at}"><v>{value}</v></c></row>'
        for at, value in cells.items()
    )
    relation = f'<Relationships xmlns="{schemas}/package/2006/relationships"><Relationship Id="r1" '
    relation += f'Type="{schemas}/officeDocument/2006/relationships/{{}}" Target="{{}}"/></Relationships>'
    return zipped(
        {
            "_rels/.rels": relation.format("officeDocument", "xl/workbook.xml"),
            "xl/workbook.xml": f'<workbook xmlns:r="{schemas}/officeDocument/2006/relationships"><sheets>'
            '<sheet name="S" sheetId="1" r:id="r1"/></sheets></workbook>',
            "xl/_rels/workbook.xml.rels": relation.format("worksheet", "worksheets/sheet1.xml"),
            "xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{rows}</sheetData></worksheet>",
        }
    )


TEXT_WRITERS = (medline, ris, endnote, ovid, wos, table, json_lines, json_array, bibtex, pubmed_xml)
