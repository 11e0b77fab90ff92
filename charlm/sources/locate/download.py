"""One HTTP download: streamed, with time-outs, retries and resuming.

What requests raises quotes the whole URL, secrets included. So its errors are put into our own
words, and none is left in the chain of the error that is raised.
"""

import re
import time
from contextlib import suppress
from dataclasses import dataclass
from email.message import Message
from http.client import responses
from pathlib import Path
from urllib.parse import urlsplit

import requests
import urllib3

from charlm.errors import InputError, UnavailableError
from charlm.runtime.progress import log, progress
from charlm.sources.filenames import format_of
from charlm.sources.locate.addresses import redact

CONNECT_SECONDS = 4.0
STALL_SECONDS = 30.0
ATTEMPTS = 4
FIRST_PAUSE_SECONDS = 0.25
LONGEST_PAUSE_SECONDS = 120.0

_PASSING_STATUSES = (408, 425, 429)
# A weak ETag, or nginx's of the time and size, can stay the same when the content changes.
_VAGUE_ETAG = re.compile(r'$|W/|"[0-9a-f]{8}-[0-9a-f]+"')


@dataclass(frozen=True)
class Reply:
    changed: bool
    """False if the server vouched for the ETag that it was asked about; then nothing is written."""
    etag: str | None = None
    content_type: str = ""
    gzipped: bool = False
    """Whether the server says that it compressed the body for the transfer."""
    named_format: str | None = None
    """By the name that the server gives the file, or that it redirects to."""


@dataclass(frozen=True)
class _Failure:
    cause: str
    passing: bool
    """Whether another attempt is worth making now."""
    pause: float = 0
    is_users: bool = False
    """Whether the address or a setting is at fault, and not the server or the network."""


@dataclass(frozen=True)
class Transfer:
    """A body on its way into a file. It resumes after a break, if that cannot mix two versions."""

    url: str
    body: Path
    query: str
    """Stands for the URL's query, which can choose the content."""
    is_pinned: bool
    """Whether a checksum will be checked, which makes resuming safe without an ETag."""

    def complete(self, etag: str | None = None) -> Reply:
        """Write the whole body, as it was sent."""
        attempt, furthest = 1, self._received()
        while isinstance(result := self._attempt(etag), _Failure):
            if self._received() > furthest and self._etag():
                attempt, furthest = 1, self._received()  # A slow way forward is still one.
            elif not result.passing or attempt == ATTEMPTS:
                if not self._etag():
                    self.discard()
                tries = f", in {attempt} attempts" if attempt > 1 else ""
                failure = InputError if result.is_users else UnavailableError
                raise failure(f"Could not download {redact(self.url)}: {result.cause}{tries}.")
            log.info("Retrying %s: %s", redact(self.url), result.cause)
            time.sleep(max(result.pause, FIRST_PAUSE_SECONDS * 2 ** (attempt - 1)))
            attempt += 1
        return result

    def discard(self) -> None:
        self._note.unlink(missing_ok=True)
        self.body.unlink(missing_ok=True)

    @property
    def _note(self) -> Path:
        """Is there while the body can be resumed: its query, and its ETag if it has one."""
        return self.body.with_suffix(".etag")

    def _etag(self) -> str:
        return self._note.read_text().partition(" ")[2] if self._received() else ""

    def _received(self) -> int:
        """The bytes that need not be asked for again."""
        if not (self._note.exists() and self.body.exists()):
            return 0
        query, _, etag = self._note.read_text().partition(" ")
        return self.body.stat().st_size if query == self.query and (etag or self.is_pinned) else 0

    def _attempt(self, etag: str | None) -> Reply | _Failure:
        headers = {"Accept-Encoding": "gzip", "User-Agent": "charlm"}
        if received := self._received():
            headers |= {"Accept-Encoding": "identity", "Range": f"bytes={received}-"}
            headers |= {"If-Range": self._etag()} if self._etag() else {}
        elif etag:
            headers["If-None-Match"] = etag
        timeout = (CONNECT_SECONDS, STALL_SECONDS)
        try:
            with requests.get(self.url, headers=headers, stream=True, timeout=timeout) as response:
                status = response.status_code
                if etag and status == 304:
                    return Reply(changed=False)
                if received and status in (206, 416):
                    return self._resume(response, received)
                return self._begin(response) if status == 200 else _refusal(response)
        except (requests.RequestException, urllib3.exceptions.HTTPError, ValueError) as error:
            return _explain(error)
        except OSError as error:
            if "CA certificate bundle" not in str(error):
                raise
            cause = "REQUESTS_CA_BUNDLE or CURL_CA_BUNDLE names a CA bundle that is not there"
            return _mistake(f"{cause}. Correct or unset it")

    def _begin(self, response: requests.Response) -> Reply | _Failure:
        encoding = response.headers.get("Content-Encoding", "").lower()
        if encoding in ("br", "deflate", "compress"):
            return _mistake(f"the server sent it as {encoding}, which was not asked for")
        self.discard()
        if not encoding:
            etag = response.headers.get("ETag", "")
            self._note.write_text(f"{self.query} {'' if etag.startswith('W/') else etag}")
        return self._append(response)

    def _resume(self, response: requests.Response, received: int) -> Reply | _Failure:
        span = re.fullmatch(r"bytes (\d+)-(\d+)/(\d+)", response.headers.get("Content-Range", ""))
        is_rest = span and int(span[1]) == received and int(span[2]) + 1 == int(span[3])
        is_same = self._etag() in ("", response.headers.get("ETag", self._etag()))
        if not (is_rest and is_same) or response.headers.get("Content-Encoding"):
            self.discard()
            return _Failure("the server cannot resume the transfer", passing=True)
        return self._append(response)

    def _append(self, response: requests.Response) -> Reply:
        total, headers = response.raw.length_remaining, response.headers
        with self.body.open("ab") as file, progress("Downloading", total) as advance:
            for chunk in response.raw.stream(1 << 18, decode_content=False):
                advance(file.write(chunk))
        content_type = headers.get("Content-Type", "").partition(";")[0].strip().lower()
        etag = headers.get("ETag", "")
        gzipped = "gzip" in headers.get("Content-Encoding", "").lower()
        disposition = Message()
        disposition["Content-Disposition"] = headers.get("Content-Disposition", "")
        named = format_of(disposition.get_filename() or urlsplit(response.url).path)
        named = None if named == "html" else named  # A login page must not pass for the file.
        return Reply(True, None if _VAGUE_ETAG.match(etag) else etag, content_type, gzipped, named)


def _refusal(response: requests.Response) -> _Failure:
    status = response.status_code
    cause = f"the server answered {status} {responses.get(status, '')}".rstrip()
    pause = 0.0
    with suppress(urllib3.exceptions.InvalidHeader):
        pause = urllib3.Retry().get_retry_after(response.raw) or 0
    if pause > LONGEST_PAUSE_SECONDS:
        return _Failure(f"{cause}, and asks for a wait of {pause:.0f} seconds", False)
    if status in _PASSING_STATUSES or status >= 500:
        return _Failure(cause, True, pause)
    return _mistake(cause)


def _explain(error: Exception) -> _Failure:
    match error:
        case requests.exceptions.SSLError():
            return _mistake("the server's certificate or encryption is not accepted")
        case requests.exceptions.InvalidSchema() if "SOCKS" in str(error):
            return _mistake("the proxy is a SOCKS proxy, which needs `pip install PySocks`")
        case requests.exceptions.InvalidProxyURL() | urllib3.exceptions.ProxySchemeUnknown():
            return _mistake("the proxy's address, as in HTTPS_PROXY, is not valid")
        case requests.exceptions.ProxyError():
            return _Failure("the proxy cannot be reached, or refuses to connect", True)
        case requests.ConnectTimeout():
            return _Failure(f"no connection within {CONNECT_SECONDS:g} seconds", False)
        case requests.Timeout() | urllib3.exceptions.TimeoutError():
            return _Failure(f"the server sent nothing for {STALL_SECONDS:g} seconds", True)
        case requests.ConnectionError():
            return _Failure("the server cannot be reached", True)
        case requests.TooManyRedirects():
            return _mistake("the server redirects without end")
        case ValueError():
            return _mistake("it is no valid address, or redirects to none")
    return _Failure("the transfer broke off", True)


def _mistake(cause: str) -> _Failure:
    return _Failure(cause, passing=False, is_users=True)
