import gzip
import shutil
import threading
from datetime import date
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from engine.errors import InputError, ThematicError
from engine.jobs import Job
from engine.labels.files import read_vocabulary
from engine.labels.foci import FocusExistsError, add_focus, remove_focus, update_mesh
from engine.labels.making import derivation, tables
from engine.project import Project

TWO = {"Zidovudine": ["AZT", "Retrovir"], "Fièvre légère": []}
OBO = """format-version: 1.2

[Term]
id: X:1
name: Zidovudine ! a comment
synonym: "AZT" EXACT []
synonym: "Retrovir" NARROW [x]
synonym: "drug" BROAD []

[Term]
id: X:2
name: gone
is_obsolete: true

[Term]
id: X:3
name: Fièvre légère

[Typedef]
id: part_of
name: part of
"""
DESCRIPTORS = b"""<?xml version="1.0"?><DescriptorRecordSet><DescriptorRecord>
<DescriptorUI>D999001</DescriptorUI><DescriptorName><String>Fever, Glimmer</String></DescriptorName>
<TreeNumberList><TreeNumber>C01.999</TreeNumber></TreeNumberList>
<ConceptList><Concept><TermList>
<Term><String>Shimmering Sickness</String></Term>
</TermList></Concept></ConceptList>
</DescriptorRecord><DescriptorRecord>
<DescriptorUI>D999002</DescriptorUI><DescriptorName><String>Quorbex</String></DescriptorName>
<PharmacologicalActionList><PharmacologicalAction><DescriptorReferredTo>
<DescriptorName><String>Antiviral Agents</String></DescriptorName>
</DescriptorReferredTo></PharmacologicalAction></PharmacologicalActionList>
<TreeNumberList><TreeNumber>D02.999</TreeNumber></TreeNumberList>
</DescriptorRecord></DescriptorRecordSet>"""


def add(project, name, file=None, mesh="", replace=False):
    return add_focus(project.snapshot.folder, name, file, [mesh] if mesh else [], replace=replace)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "# mine\nZidovudine | AZT | Retrovir\n\n Fièvre légère \n".encode()),
        ("a.csv", "Zidovudine,AZT,Retrovir\nFièvre légère\n".encode()),
        (
            "a.csv",
            'concept,synonyms\r\nZidovudine,"AZT, Retrovir"\r\n,\r\nFièvre légère,\r\n'.encode("utf-8-sig"),
        ),
        (
            "a.csv",
            "My list;;\nID;Name;Synonyms\n1;Zidovudine;AZT|Retrovir\n2;Fièvre légère;\n".encode("cp1252"),
        ),
        ("a.csv", "term,synonym,note\nZidovudine,AZT,x\nzidovudine,Retrovir,y\nFièvre légère,,z\n".encode()),
        ("a.csv", "concept,synonyms\nZidovudine,AZT;Retrovir\nFièvre légère\n".encode()),
        ("a.txt", "Label\tAlias 1\tAlias 2\nZidovudine\tAZT\tRetrovir\nFièvre légère\t\t\n".encode("utf-16")),
        ("a.obo", OBO.encode()),
        ("a.obo.gz", gzip.compress(OBO.encode(), mtime=0)),
    ],
    ids=range(9),
)
def test_files_as_people_save_them(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert read_vocabulary(tmp_path / name) == TWO


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "", "empty"),
        ("a.txt", "# nothing\n---\n", "empty"),
        ("a.csv", "concept,synonyms\n", "empty"),
        ("a.csv", 'a,b\n"c,d\ne,f\n', "line 2: a quotation mark"),
        ("a.csv", "a,b\n,orphan\n", "line 2: there are synonyms"),
        ("a.obo", "just words\n", r"no \[Term\]"),
        ("a.obo", "[Term]\nid: X:1\n", "line 1: this term has no name"),
        ("a.obo", "[Term]\nname: a\nsynonym: b\n", "line 3: a synonym"),
        ("a.obo", "[Term]\nname a\n", "line 2: a line of a term"),
        ("a.txt", "<html></html>", "XML, HTML or JSON"),
        ("a.txt", "word " * 30, "prose"),
        ("a.xlsx", "PK\3\4", "spreadsheet"),
        ("a.txt.gz", "plain", "unpacked"),
    ],
)
def test_bad_files_are_named_and_change_nothing(made, tmp_path, name, content, message):
    project = made("text")
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        add(project, "Mine", tmp_path / name)
    assert project.snapshot.labelling().all_foci()[-1].kind == "field"


def test_a_focus_is_matched_by_its_longest_terms_and_travels_with_the_project(made, tmp_path):
    project = made(
        "Grey wolves. It was seen.", "A grey wolf pack; WAS.", "A wolf pack den.", "Colours of cod."
    )
    words = tmp_path / "words.txt"
    words.write_text("Wolf, Grey\nwolf\nwolf pack den\nWAS\ncolor\ngrey wolf\n")
    assert add(project, "Wild/life", words)[1] == 6
    words.unlink()
    copy = Project.open(shutil.copytree(project.snapshot.folder.path, tmp_path / "copy.themes"))
    labels = [
        {each.label for each in copy.snapshot.labelling().passages(n, "WILD/LIFE")}
        for n in copy.snapshot.corpus.numbers
    ]
    grey = {"Wolf, Grey", "grey wolf"}
    assert labels == [grey, grey | {"WAS"}, {"wolf pack den"}, {"color"}]


def test_replacing_and_removing(made, tmp_path):
    project, words = made("otter", "heron", "heron"), tmp_path / "words.txt"
    labelling = project.snapshot.labelling()
    words.write_text("otter")
    add(project, "Mine", words)
    assert labelling.coverage("mine") == (1, 1)
    words.write_text("heron")
    with pytest.raises(FocusExistsError):
        add(project, "MINE", words)
    add(project, "MINE", words, replace=True)
    assert labelling.coverage("mine") == (1, 2)
    for refused in (
        lambda: add(project, "drugs", words),
        lambda: remove_focus(project.snapshot.folder, "Drugs"),
    ):
        with pytest.raises(ThematicError, match=r"comes with Thematic|that you added"):
            refused()
    remove_focus(project.snapshot.folder, "mine")
    with pytest.raises(ThematicError, match="no focus 'mine'"):
        labelling.coverage("mine")


def test_a_branch_of_mesh(made):
    project = made("Heart attacks.", "Migraine.", "The heart.")
    for name, branch in ("Tree", "c14"), ("Heading", "heart disease"):
        add(project, name, mesh=branch)
        assert project.snapshot.labelling().coverage(name) == (1, 1)
        assert project.snapshot.labelling().find("heart attack", name) == (name, "Myocardial Infarction")
    with pytest.raises(ThematicError, match="no tree number or heading 'C99'"):
        add(project, "None", mesh="C99")


@pytest.fixture
def nlm():
    """A server that, like NLM's, answers with a web page for this year's file."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            is_there = self.path == f"/mesh/desc{date.today().year - 1}.gz"
            self.send_response(200)
            self.end_headers()
            self.wfile.write(gzip.compress(DESCRIPTORS) if is_there else b"<!DOCTYPE html><html></html>")

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_an_update_adds_to_the_shipped_mesh(made, nlm, monkeypatch):
    derive = derivation.derive
    few = ("Asthma", "Antiviral Agents", "Therapeutic Uses", "Fever, Glimmer", "Quorbex", "Genes")
    monkeypatch.setattr(
        derivation, "derive", lambda rows, company: derive([row for row in rows if row.name in few], company)
    )
    monkeypatch.setattr(tables, "read", lambda path: [])
    project = made("Quorbex for shimmering sickness, glimmer fevers and asthma.")
    [number] = project.snapshot.corpus.numbers
    with pytest.raises(ThematicError, match="no MeSH descriptor file"):
        update_mesh(project.snapshot.folder, f"{nlm}/elsewhere", Job())
    assert project.snapshot.labelling().coverage("Drugs") == (0, 0)
    edition = f"MeSH {date.today().year - 1}"
    assert update_mesh(project.snapshot.folder, f"{nlm}/mesh", Job()) == (edition, 2, 2)
    labelling = Project.open(project.snapshot.folder.path).snapshot.labelling()
    assert [each.label for each in labelling.passages(number, "Diseases")] == ["Fever, Glimmer"] * 2 + [
        "Asthma"
    ]
    assert labelling.coverage("Drugs") == (1, 1)
    assert labelling.focus("Drugs").source.startswith(edition)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (DESCRIPTORS[:300], "cut short"),
        (gzip.compress(DESCRIPTORS, mtime=0)[:-20], "cut short"),
        (b"<html><body/></html>", "no MeSH descriptors"),
        (b"", "not NLM's"),
    ],
    ids=range(4),
)
def test_a_bad_update_changes_nothing(made, tmp_path, content, message):
    project = made("text")
    (tmp_path / "desc2030.xml").write_bytes(content)
    with pytest.raises(InputError, match=message):
        update_mesh(project.snapshot.folder, tmp_path / "desc2030.xml", Job())
    assert project.snapshot.labelling().focus("Drugs").source.startswith("MeSH 2024,")
