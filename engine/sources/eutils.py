"""NCBI's E-utilities, within the rate limit, and with every passing failure tried again."""

import math
import os
import re
import ssl
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from html import unescape
from typing import NamedTuple

import httpx

from engine.errors import ThematicError
from engine.jobs import Job

DEFAULT_URL = "https://eutils.ncbi.nlm.nih.gov/entrez/eutils"
CAP = 9_999  # the most PMIDs that one search returns
_LONGEST_GET = 1500
_LONGEST_ANSWER = 500_000_000
_TRIES, _TRIES_TO_CONNECT = 10, 3
_LASTING = re.compile("api.key (is )?invalid|invalid (query|db)|empty term", re.I)
_NO_RECORDS = re.compile("invalid uid|empty id list|id list is empty", re.I)
_WARNINGS = {
    "PhraseNotFound": "PubMed does not know {}, and searched without it.",
    "QuotedPhraseNotFound": "PubMed does not know the phrase {}, and did not search for it as a phrase.",
    "FieldNotFound": "PubMed has no field {}, and searched without it.",
    "PhraseIgnored": "PubMed ignored {}.",
    "OutputMessage": "PubMed says: {}",
}
_NOTHING_FOUND = "No items found."  # an OutputMessage that only repeats the count
_BLOCKED = re.compile(r"misuse\.ncbi\.nlm\.nih\.gov|/error/abuse", re.I)
_CERTIFICATE_SETTINGS = ("SSL_CERT_FILE", "SSL_CERT_DIR")
_PROXY_SETTINGS = ("https_proxy", "http_proxy", "all_proxy")


class FetchError(ThematicError):
    """PubMed could not be reached, or kept failing."""


class RefusedError(FetchError):
    """PubMed will not answer this request, however often it is made."""


class NoSuchRecordsError(FetchError):
    """None of the PMIDs asked for is available."""


@dataclass(frozen=True)
class Service:
    url: str = DEFAULT_URL
    api_key: str = field(default="", repr=False)
    email: str = ""
    timeout: float = 60
    pace: float = 1  # multiplies every wait; below 1 only for a server of one's own


class PubMedSearch(NamedTuple):
    total: int
    pmids: list[int]  # at most CAP of them
    translation: str
    warnings: list[str]


class Client:
    def __init__(self, service: Service, job: Job) -> None:
        self._service, self._job = service, job
        self._http = _http_client(service.timeout)
        self._interval = 1.05 / (10 if service.api_key else 3)
        self._free_at = 0.0
        self._answered = False
        self.on_retry: Callable[[str], object] = lambda reason: None

    def close(self) -> None:
        self._http.close()

    def search(self, query: str) -> PubMedSearch:
        answer = self._ask("esearch", {"term": query, "retmax": str(CAP)}, _is_whole_search)
        warnings = [
            wording.format(said)
            for tag, wording in _WARNINGS.items()
            for said in _texts(tag, answer)
            if said != _NOTHING_FOUND
        ]
        translation = " ".join(_texts("QueryTranslation", answer))
        return PubMedSearch(
            int(_texts("Count", answer)[0]), list(map(int, _texts("Id", answer))), translation, warnings
        )

    def all_pmids(self, query: str, found: PubMedSearch) -> Iterator[list[int]]:
        """Past the cap, the range of PMIDs is cut at the middle of those seen, until each part fits."""
        waiting: list[tuple[int, float, PubMedSearch]] = [(1, math.inf, found)]
        while waiting:
            low, high, found = waiting.pop()
            if found.total <= max(len(found.pmids), CAP):
                yield found.pmids
                continue
            if not all(low <= pmid <= high for pmid in found.pmids) or low == high:
                raise FetchError("The server ignores ranges of PMIDs, so it cannot give all of this search.")
            middle = int(min(sorted(found.pmids)[len(found.pmids) // 2], high - 1))
            for start, end in ((low, middle), (middle + 1, high)):
                waiting.append((start, end, self.search(_within(query, start, end))))

    def records(self, pmids: Sequence[int]) -> str:
        """PubMed XML. A PMID that is not available is left out without a word."""
        return self._ask("efetch", {"id": ",".join(map(str, pmids))}, _is_whole_set)

    def _ask(self, utility: str, values: dict[str, str], is_whole: Callable[[str], bool]) -> str:
        service = self._service
        given = {
            "db": "pubmed",
            "retmode": "xml",
            "tool": "thematic",
            "email": service.email,
            "api_key": service.api_key,
        }
        values = values | {name: value for name, value in given.items() if value}
        for attempt in range(1, _TRIES + 1):
            self._wait_turn()
            pause = min(0.25 * 2**attempt, 30)
            try:
                response, text = self._send(f"{service.url.rstrip('/')}/{utility}.fcgi", values)
            except (httpx.InvalidURL, httpx.UnsupportedProtocol):
                raise RefusedError(f"{service.url!r} is not an http or https address.") from None
            except httpx.HTTPError as error:
                if "CERTIFICATE_VERIFY_FAILED" in str(error):
                    raise RefusedError(_untrusted(httpx.URL(service.url).host)) from None
                reason = (
                    "no answer in time"
                    if isinstance(error, httpx.TimeoutException)
                    else str(error) or "no answer"
                )
                if (
                    not self._answered
                    and attempt == _TRIES_TO_CONNECT
                    and isinstance(error, httpx.ConnectError | httpx.ConnectTimeout)
                ):
                    raise FetchError(
                        self._scrubbed(
                            f"PubMed cannot be reached at {httpx.URL(service.url).host}: {reason}."
                        )
                    ) from None
            else:
                if response.status_code == 200 and is_whole(text):
                    return text
                if _BLOCKED.search(response.headers.get("Location", "")):
                    raise RefusedError(
                        "NCBI has blocked this network address for making too many requests, perhaps those "
                        "of others who share it. Ask info@ncbi.nlm.nih.gov to lift the block."
                    )
                reason = self._reason(response.status_code, text)
                if (asked := response.headers.get("Retry-After", "")).isdecimal():
                    pause = max(pause, min(int(asked), 300))
            self._free_at = time.monotonic() + pause * service.pace
            self.on_retry(self._scrubbed(reason))
        raise FetchError(
            self._scrubbed(
                f"PubMed failed {_TRIES} times in a row ({reason}). Fetch again to go on from here."
            )
        )

    def _send(self, address: str, values: dict[str, str]) -> tuple[httpx.Response, str]:
        if sum(map(len, values.values())) > _LONGEST_GET or values.get("id", "").count(",") > 150:
            request = self._http.stream("POST", address, data=values)
        else:
            request = self._http.stream("GET", address, params=values)
        body, deadline = bytearray(), time.monotonic() + 10 * self._service.timeout
        with request as response:
            self._answered = True
            for chunk in response.iter_bytes():
                self._job.check()
                body += chunk
                if time.monotonic() > deadline:
                    raise httpx.ReadTimeout("")
                if len(body) > _LONGEST_ANSWER:
                    raise RefusedError(f"The server's answer is longer than {_LONGEST_ANSWER:,} bytes.")
        return response, body.decode(errors="replace")

    def _reason(self, status: int, text: str) -> str:
        """Why an answer is no good. NCBI sends passing failures as 200 and as 400 too."""
        said = [*_texts("ERROR", text), *re.findall(r'"error"\s*:\s*"([^"]*)"', text[:2000])]
        reason = " ".join(self._scrubbed(said[0]).split())[:200] if said else ""
        reason = reason or (f"HTTP {status}" if status != 200 else "an incomplete answer")
        if _NO_RECORDS.search(reason):
            raise NoSuchRecordsError(reason)
        if _LASTING.search(reason) or (300 <= status < 500 and status not in (400, 408, 429)):
            raise RefusedError(f"PubMed refused the request: {reason.rstrip('.')}.")
        return reason

    def _scrubbed(self, text: str) -> str:
        return text.replace(self._service.api_key, "(the key)") if self._service.api_key else text

    def _wait_turn(self) -> None:
        while (wait := self._free_at - time.monotonic()) > 0:
            self._job.check()
            time.sleep(min(wait, 0.1))
        self._job.check()
        self._free_at = time.monotonic() + self._interval * self._service.pace


def _http_client(timeout: float) -> httpx.Client:
    """httpx reads the environment's proxy and certificates here, and its errors do not name the setting."""
    try:
        return httpx.Client(timeout=timeout)
    except OSError as error:
        problem = "it holds no certificate in PEM form" if isinstance(error, ssl.SSLError) else error.strerror
        raise RefusedError(f"{_certificates()} cannot be used: {problem}. Correct or unset it.") from None
    except (ImportError, ValueError, httpx.InvalidURL) as error:
        # A proxy's address may hold a password, so only the setting's name is shown.
        proxies = {name: value for name, value in os.environ.items() if name.lower() in _PROXY_SETTINGS}
        if isinstance(error, ImportError):
            names = " and ".join(name for name, value in proxies.items() if value.lower().startswith("socks"))
            advice = "names a SOCKS proxy, which needs one more package: pip install 'httpx[socks]'"
        else:
            names = " or ".join(name for name, value in proxies.items() if value)
            advice = "is not a proxy's address that begins with http://, https:// or socks5://"
        raise RefusedError(f"{names or 'The proxy setting'} {advice}.") from None


def _certificates() -> str:
    given = (f"{name} ({os.environ[name]})" for name in _CERTIFICATE_SETTINGS if os.environ.get(name))
    return next(given, "The usual list of certificates")


def _untrusted(host: str) -> str:
    return (
        f"{_certificates()} does not vouch for {host}. If your network inspects HTTPS, "
        "set SSL_CERT_FILE to a file with your institution's certificate."
    )


def _within(query: str, low: int, high: float) -> str:
    """The top range names no upper bound, since PubMed drops a very high one without a word."""
    if high == math.inf:
        return f"({query}) NOT 1:{low - 1}[UID]"
    return f"({query}) AND {low}:{high}[UID]"


def _texts(tag: str, answer: str) -> list[str]:
    return [unescape(text).strip() for text in re.findall(f"<{tag}>([^<]*)</{tag}>", answer)]


def _is_whole_search(answer: str) -> bool:
    counts, pmids = _texts("Count", answer), _texts("Id", answer)
    if "</eSearchResult>" not in answer or "<ERROR>" in answer or not counts:
        return False
    return all(map(str.isdecimal, (counts[0], *pmids))) and bool(pmids) == bool(int(counts[0]))


def _is_whole_set(answer: str) -> bool:
    return (
        bool(re.search(r"(</PubmedArticleSet>|<PubmedArticleSet ?/>)\s*\Z", answer[-200:]))
        and "<ERROR>" not in answer
    )
