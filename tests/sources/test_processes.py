"""Reading in other processes changes nothing but the time."""

import sqlite3
from concurrent.futures import wait
from contextlib import closing

from engine.corpus import staging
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
    monkeypatch.setattr(staging._Encoder, "_seconds_to_go", lambda _: 100)
    ready_pool, pools = staging._Encoder._ready_pool, []

    def once_started(encoder):
        ready_pool(encoder)
        wait(encoder._greetings)
        pools.append(ready_pool(encoder))
        return pools[-1]

    monkeypatch.setattr(staging._Encoder, "_ready_pool", once_started)

    def staged(processes):
        file = tmp_path / f"{processes}.sqlite"
        sources = staging.stage([Reading(path) for path in (paths[0].parent, *paths)], file, Job(), processes)
        with closing(sqlite3.connect(file)) as db:
            rows = db.execute("SELECT * FROM texts JOIN rows USING (number)").fetchall()
        return rows, [(*source[:-1], vars(source.blocks)) for source in sources]

    alone = staged(1)
    assert not any(pools) and alone[1][0][7].rejected
    assert staged(2) == alone
    assert any(pools)
