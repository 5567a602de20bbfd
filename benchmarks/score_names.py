"""Is a theme what its name says? For collections of abstracts, whose authors spell their subjects out.

    thematic themes -p PROJECT --json > themes.json
    python -m benchmarks.score_names corpora/modern-7k.csv.gz themes.json --top 200

A name's subject is its part before the first comma. A text shows the subject if it has each of its
words, by their first five letters. A subject that fewer than three titles show has no recall.

precision  mean share of a theme's members that show its subject
misnamed   share of themes in which that is under a half
recall     mean share of the records with the subject in their title that are members
"""

import argparse
import json
import re
from collections import defaultdict
from pathlib import Path
from statistics import mean

from benchmarks.score_themes import read_corpus

JOINING = {"and", "of", "the", "in", "for", "to", "with", "s"}


def stems(text: str) -> set[str]:
    words = (word for word in re.findall(r"[^\W_]+", text.lower()) if word not in JOINING)
    return {word.removesuffix("s")[:5] for word in words}


def score(corpus: Path, themes: list[dict]) -> dict[str, float]:
    in_text, in_title = defaultdict(set), defaultdict(set)
    for row in read_corpus(corpus):
        for stem in stems(row["title"]):
            in_title[stem].add(row["id"])
        for stem in stems(f"{row['title']} {row['abstract']}"):
            in_text[stem].add(row["id"])
    precisions, recalls = [], []
    for theme in themes:
        subject, members = stems(theme["name"].split(",")[0]) or {""}, set(theme["documents"])
        precisions.append(len(members.intersection(*(in_text[stem] for stem in subject))) / len(members))
        if len(titled := set.intersection(*(in_title[stem] for stem in subject))) >= 3:
            recalls.append(len(titled & members) / len(titled))
    figures = {
        "precision": mean(precisions),
        "misnamed": mean(share < 0.5 for share in precisions),
        "recall": mean(recalls),
    }
    return {name: round(float(value), 3) for name, value in figures.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("themes", type=Path)
    parser.add_argument("--top", type=int, help="score only the first TOP themes")
    args = parser.parse_args()
    print(json.dumps(score(args.corpus, json.loads(args.themes.read_text())[: args.top])))


if __name__ == "__main__":
    main()
