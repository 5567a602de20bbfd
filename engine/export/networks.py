"""The themes as a network: GraphML, and the JSON of VOSviewer. Links join the themes that are most alike."""

import json
from collections.abc import Callable
from math import exp
from typing import Any, NamedTuple, TextIO
from xml.etree import ElementTree

import numpy as np

from engine.catalog.places import places_of
from engine.export.request import Request
from engine.figures.atlas import NO_GROUP, Atlas, atlas_of
from engine.figures.text import tidy

_GRAPHML = "http://graphml.graphdrawing.org/xmlns"
_NODE_TYPES = {
    **dict.fromkeys(("label", "group", "parent"), "string"),
    "records": "int",
    **dict.fromkeys(("x", "y", "growth", "year"), "double"),
}
_SPAN = 1000  # of GraphML's x, since Gephi takes it for pixels
_LINKS = 5  # from each theme


class _Link(NamedTuple):
    source: str
    target: str
    cosine: float


def write_graphml(request: Request, file: TextIO) -> int:
    atlas = atlas_of(request.themes, request.numbers, request.job)
    root = ElementTree.Element("graphml", xmlns=_GRAPHML)
    keys = [*(("node", name, kind) for name, kind in _NODE_TYPES.items()), ("edge", "weight", "double")]
    for owner, name, kind in keys:
        ElementTree.SubElement(root, "key", {"id": name, "for": owner, "attr.name": name, "attr.type": kind})
    graph = ElementTree.SubElement(root, "graph", id="themes", edgedefault="undirected")

    def add(tag: str, values: dict[str, Any], **attributes: str) -> None:
        element = ElementTree.SubElement(graph, tag, attributes)
        for name, value in values.items():
            if value is not None:
                ElementTree.SubElement(element, "data", key=name).text = str(value)

    for row, node in zip(atlas.rows, _nodes(request, atlas), strict=True):
        add("node", node | {axis: round(node[axis] * _SPAN, 2) for axis in "xy"}, id=row.id)
    for link in _links(request, atlas):
        add("edge", {"weight": link.cosine}, source=link.source, target=link.target)
    ElementTree.indent(root)
    file.write(f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n')
    return len(atlas.rows)


def write_vosviewer(request: Request, file: TextIO) -> int:
    atlas = atlas_of(request.themes, request.numbers, request.job)
    nodes, homes = _nodes(request, atlas), sorted({*atlas.homes}, key=lambda home: (home == NO_GROUP, home))
    # VOSviewer wants every item to have every score.
    has_years = all(node["year"] for node in nodes)
    items = [
        {
            "id": row.id,
            **{name: node[name] for name in ("label", "x", "y")},
            "cluster": homes.index(home) + 1,
            "weights": {"Documents": row.size},
            "scores": {"Growth": node["growth"] or 1.0}
            | ({"Avg. pub. year": node["year"]} if has_years else {}),
        }
        for row, node, home in zip(atlas.rows, nodes, atlas.homes, strict=True)
    ]
    links = [
        {"source_id": one, "target_id": other, "strength": cosine}
        for one, other, cosine in _links(request, atlas)
    ]
    clusters = [
        {"cluster": at, "label": _group(atlas, home) or "Other themes"} for at, home in enumerate(homes, 1)
    ]
    json.dump({"network": {"items": items, "links": links, "clusters": clusters}}, file, ensure_ascii=False)
    file.write("\n")
    return len(items)


def _nodes(request: Request, atlas: Atlas) -> list[dict[str, Any]]:
    catalog, nodes = request.themes, []
    years = np.zeros(catalog.corpus.capacity)
    years[request.records] = catalog.corpus.years[request.records]
    for row, (x, y), home in zip(atlas.rows, atlas.points.tolist(), atlas.homes, strict=True):
        dated = years[catalog.theme(row.id).members]
        nodes.append(
            {
                "label": tidy(row.name),
                "group": _group(atlas, home),
                "parent": row.parent,
                "records": row.size,
                "x": x,
                "y": y,
                "growth": None if row.growth is None else round(exp(row.growth), 2),
                "year": round(float(dated[dated > 0].mean()), 2) if (dated > 0).any() else None,
            }
        )
    return nodes


def _group(atlas: Atlas, home: int) -> str | None:
    return None if home == NO_GROUP else tidy(atlas.groups[home].name)


def _links(request: Request, atlas: Atlas) -> list[_Link]:
    """Each pair once. A merged theme has the links of its parts."""
    places, links = places_of(request.themes), dict[frozenset[str], _Link]()
    listed = {part: row.id for row in atlas.rows if not places.of(row.id) for part in row.children}
    listed |= {row.id: row.id for row in atlas.rows}
    ids = [listed.get(theme_id) for theme_id in places.build.ids]
    for one, others, cosines in zip(ids, places.neighbours.tolist(), places.cosines.tolist(), strict=False):
        for other, cosine in zip([ids[at] for at in others[:_LINKS]], cosines, strict=False):
            if one and other and one != other and round(cosine, 4) > 0:
                links.setdefault(frozenset((one, other)), _Link(one, other, round(cosine, 4)))
    return list(links.values())


WRITERS: dict[str, Callable[[Request, TextIO], int]] = {
    "graphml": write_graphml,
    "vosviewer": write_vosviewer,
}
