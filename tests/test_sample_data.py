import re

import pytest
from Bio import Medline

from sample_data import SAMPLE
from sample_data.generate import NOTICE, generate


@pytest.fixture(scope="module")
def entries():
    with SAMPLE.open(encoding="utf-8") as file:
        return list(Medline.parse(file))


def test_the_generator_writes_the_shipped_file():
    assert SAMPLE.read_text(encoding="utf-8").startswith("\n".join(generate(200)))


def test_every_record_is_plainly_fictional(entries):
    assert len(entries) == 2000
    for entry in entries:
        assert entry["GN"] == [NOTICE]
        assert not {"PMID", "AU", "FAU", "AID"} & set(entry)
        assert re.fullmatch(r"sample-\d{4}", "".join(entry["OID"]))


def test_some_records_lack_an_abstract_or_mesh(entries):
    for tag in ("AB", "MH"):
        assert 50 < sum(tag not in entry for entry in entries) < 300


def test_no_frame_is_left_unfilled():
    assert not re.search(r"[{}|]|<\w+>", SAMPLE.read_text(encoding="utf-8"))
