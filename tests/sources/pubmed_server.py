"""E-utilities on loopback, with the cap and each failure that NCBI is known for."""

import random
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit
from xml.sax.saxutils import escape

PROLOG = '<?xml version="1.0" ?>\n<!DOCTYPE PubmedArticleSet>\n'
DROPPED_BOUND = 100_000_000  # a range that ends here or higher is ignored in silence
FAILURES = {
    "rate limit": lambda body: (429, '{"error":"API rate limit exceeded","count":"4"}'),
    "bad gateway": lambda body: (502, "Bad Gateway"),
    "400 around a 502": lambda body: (400, "<eFetchResult><ERROR>proxy_stream(): 502</ERROR></eFetchResult>"),
    "error in a 200": lambda body: (
        200,
        "<eSearchResult><ERROR>Search Backend failed</ERROR></eSearchResult>",
    ),
    "web page": lambda body: (200, "<html><body>Down for maintenance</body></html>"),
    "empty body": lambda body: (200, ""),
    "prolog alone": lambda body: (200, PROLOG),
    "half an answer": lambda body: (200, body[: len(body) // 2]),
    "hang-up": None,
    "stall": None,
}


def article(pmid, title, extra=""):
    return (
        f"<PubmedArticle><MedlineCitation><PMID>{pmid}</PMID><Article><Journal><JournalIssue><PubDate>"
        f"<Year>2001</Year></PubDate></JournalIssue></Journal><ArticleTitle>{title}</ArticleTitle>"
        f"<Abstract><AbstractText>Findings of study {pmid}.</AbstractText></Abstract>{extra}</Article>"
        "</MedlineCitation></PubmedArticle>\n"
    )


def article_set(*articles):
    return f"{PROLOG}<PubmedArticleSet>\n{''.join(articles)}</PubmedArticleSet>\n"


class PubMed(ThreadingHTTPServer):
    """Every query finds `pmids`. `script` lists the next failures; after it they come at `failure_rate`."""

    def __init__(self, pmids, failure_rate=0.0, stall=0.5):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.pmids, self.failure_rate, self.stall = sorted(pmids, reverse=True), failure_rate, stall
        self.url = f"http://127.0.0.1:{self.server_port}/entrez/eutils"
        self.script, self.requests, self.failures = [], [], 0
        self.unavailable, self.skipped_once, self.titles = set(), set(), {}
        self.message, self.blocked = "", False
        self.random = random.Random(1)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A client that timed out or was killed has hung up."""

    @property
    def asked_for(self):
        return [int(pmid) for *_, values in self.requests for pmid in values.get("id", "").split(",") if pmid]

    def esearch(self, values):
        term, found = values["term"], self.pmids
        span = re.search(r"\) (AND|NOT) (\d+):(\d+)\[UID\]$", term)
        if span and int(span[3]) < DROPPED_BOUND:
            low, high, inside = int(span[2]), int(span[3]), span[1] == "AND"
            found = [pmid for pmid in found if (low <= pmid <= high) == inside]
        listed = "".join(f"<Id>{pmid}</Id>" for pmid in found[: min(int(values.get("retmax", 20)), 9999)])
        errors = "<ErrorList><PhraseNotFound>zzz</PhraseNotFound></ErrorList>" if "zzz" in term else ""
        if message := self.message if found else "No items found.":
            errors += f"<WarningList><OutputMessage>{escape(message)}</OutputMessage></WarningList>"
        return (
            f"<eSearchResult><Count>{len(found)}</Count><IdList>{listed}</IdList><QueryTranslation>"
            f'"{escape(term)}"[All Fields]</QueryTranslation>{errors}</eSearchResult>'
        )

    def efetch(self, values):
        wanted = set(map(int, values["id"].split(","))) - self.unavailable
        given, self.skipped_once = wanted - self.skipped_once, self.skipped_once - wanted
        return article_set(*(article(pmid, self.titles.get(pmid, f"Study {pmid}")) for pmid in sorted(given)))

    def next_failure(self):
        if self.script:
            return self.script.pop(0)
        return self.random.choice(list(FAILURES)) if self.random.random() < self.failure_rate else None


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address, server = urlsplit(self.path), self.server
        form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        values = dict(parse_qsl(address.query or form))
        server.requests.append((time.monotonic(), self.command, values))
        status, body = 200, (server.esearch if "esearch" in address.path else server.efetch)(values)
        if server.blocked:
            status, body = 302, ""
        elif values.get("api_key", "").startswith("wrong"):
            status, body = 400, f'{{"error":"API key invalid: {values["api_key"]}"}}'
        elif failure := server.next_failure():
            server.failures += 1
            if not FAILURES[failure]:
                time.sleep(server.stall * (failure == "stall"))
                return
            status, body = FAILURES[failure](body)
        self.send_response(status)
        if server.blocked:  # NCBI's page is on another host; this one stays on loopback
            self.send_header("Location", f"http://127.0.0.1:{server.server_port}/error/abuse.shtml")
        self.send_header("Content-Length", str(len(body.encode())))
        self.end_headers()
        self.wfile.write(body.encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass
