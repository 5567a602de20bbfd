"""BibDedupe on one table, as its manual runs it. Prints the groups of ids that it finds, as JSON."""

import json
import sys
from contextlib import redirect_stdout

import pandas as pd
from bib_dedupe.bib_dedupe import block, cluster, match, prep

if __name__ == "__main__":
    table = pd.read_csv(sys.argv[1], dtype=str, keep_default_na=False)
    table = table.rename(columns={"id": "ID", "authors": "author", "issue": "number"})
    table["ENTRYTYPE"] = "article"
    with redirect_stdout(sys.stderr):
        groups = cluster(match(block(prep(table))))
    print(json.dumps([list(group) for group in groups]))
