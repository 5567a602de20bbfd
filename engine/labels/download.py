"""Fetching NLM's current MeSH."""

from datetime import date
from pathlib import Path

import httpx

from engine.errors import ThematicError
from engine.jobs import Job

ADDRESS = "https://nlmpubs.nlm.nih.gov/projects/mesh/MESH_FILES/xmlmesh"
_LARGEST = 1_000_000_000  # bytes; NLM's file is 17 MB, and 313 MB unpacked


def download(address: str, into: Path, job: Job) -> str:
    """Save the descriptor file at an address, or this or last year's in a folder there. Returns its name."""
    year = date.today().year
    is_file = address.endswith((".gz", ".xml"))
    choices = [address] if is_file else [f"{address.rstrip('/')}/desc{year - age}.gz" for age in (0, 1)]
    try:
        with httpx.Client(timeout=60, follow_redirects=True) as client:
            for choice in choices:
                with client.stream("GET", choice) as response:
                    if response.status_code != httpx.codes.NOT_FOUND and _save(response, into, job):
                        return choice.rpartition("/")[2]
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        cause = str(error).partition("\n")[0] or "no answer"
        raise ThematicError(f"{address}: {cause}. A file that you download can be given instead.") from error
    raise ThematicError(f"There is no MeSH descriptor file at {' or '.join(choices)}.")


def _save(response: httpx.Response, path: Path, job: Job) -> bool:
    """False for a web page, which is how NLM's server says that it has no such file."""
    size = response.raise_for_status().headers.get("content-length", "")
    with path.open("wb") as file:
        for chunk in response.iter_bytes():
            if not file.tell() and chunk.lstrip()[:14].lower().startswith((b"<!doctype html", b"<html")):
                return False
            file.write(chunk)
            if file.tell() > _LARGEST:
                raise ThematicError(f"{response.url}: this is far larger than MeSH.")
            job.report("Downloading MeSH", file.tell(), int(size) if size.isdigit() else None)
    return True
