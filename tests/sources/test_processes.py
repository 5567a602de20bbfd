"""Reading in other processes changes nothing but the time."""

import sqlite3
from concurrent.futures import wait
from contextlib import closing

from engine.corpus import staging
from engine.corpus.staged_file import parts_of
from engine.jobs import Job
from engine.sources.reading import Reading
from tests.sources import writers
from tests.sources.test_properties import FIXED
from tests.sources.test_vendors import LAYOUTS


def test_processes_stage_the_same_rows_and_findings(saved, tmp_path, monkeypatch):
    texts = [write(FIXED * 3) for write in writers.TEXT_WRITERS] + list(LAYOUTS.values())
    texts += ['title,year\nOne,soon\n,2001\nTwo,2002\n"Three', writers.ris(FIXED)[:-100]]
    paths = [saved(text, f"all/{number}.dat") for number, text in enumerate(texts)]
    monkeypatch.setattr("engine.sources.batches._BATCH", 700)
    monkeypatch.setattr(staging._Stager, "_seconds_to_go", lambda _: 100)
    ready_pool, pools = staging._Stager._ready_pool, []

    def once_started(stager):
        ready_pool(stager)
        wait(stager._greetings)
        pools.append(ready_pool(stager))
        return pools[-1]

    monkeypatch.setattr(staging._Stager, "_ready_pool", once_started)

    def staged(processes):
        file = tmp_path / f"{processes}.sqlite"
        sources = staging.stage([Reading(path) for path in (paths[0].parent, *paths)], file, Job(), processes)
        rows = []
        for part, first, count in (stretch for source in sources for stretch in source.stretches):
            with closing(sqlite3.connect(parts_of(file)[f"part{part}"])) as db:
                found = db.execute("SELECT * FROM texts JOIN rows USING (number)").fetchall()
            rows += [row[1:] for row in found[first : first + count]]
        return rows, [(None, *source[1:-1], vars(source.blocks)) for source in sources]

    alone = staged(1)
    assert not any(pools) and alone[1][0][7].rejected
    assert staged(2) == alone
    assert any(pools)
