"""One HTTP download: streamed, with time-outs and retries.

What requests raises quotes the whole URL, secrets included. So its errors are put into our own
words, and none is left in the chain of the error that is raised.
"""

import re
import time
from contextlib import suppress
from dataclasses import dataclass
from http.client import responses
from pathlib import Path

import requests
import urllib3

from charlm.errors import InputError
from charlm.progress import log, progress
from charlm.sources.addresses import redact

CONNECT_SECONDS = 4.0
STALL_SECONDS = 30.0
ATTEMPTS = 4
FIRST_PAUSE_SECONDS = 0.25
LONGEST_PAUSE_SECONDS = 120.0

_PASSING_STATUSES = (408, 425, 429, 500, 502, 503, 504)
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


@dataclass(frozen=True)
class _Failure:
    cause: str
    passing: bool
    pause: float = 0


def download(url: str, target: Path, etag: str | None = None) -> Reply:
    """Write the whole body, as it was sent, to `target`."""
    attempt = 1
    while isinstance(result := _attempt(url, target, etag), _Failure):
        if not result.passing or attempt == ATTEMPTS:
            tries = f", in {attempt} attempts" if attempt > 1 else ""
            raise InputError(f"Could not download {redact(url)}: {result.cause}{tries}.")
        log.info("Retrying %s: %s", redact(url), result.cause)
        time.sleep(max(result.pause, FIRST_PAUSE_SECONDS * 2 ** (attempt - 1)))
        attempt += 1
    return result


def _attempt(url: str, target: Path, etag: str | None) -> Reply | _Failure:
    headers = {"Accept-Encoding": "gzip", "User-Agent": "charlm"}
    if etag:
        headers["If-None-Match"] = etag
    timeout = (CONNECT_SECONDS, STALL_SECONDS)
    try:
        with requests.get(url, headers=headers, stream=True, timeout=timeout) as response:
            if etag and response.status_code == 304:
                return Reply(changed=False)
            return _save(response, target) if response.status_code == 200 else _refusal(response)
    except (requests.RequestException, urllib3.exceptions.HTTPError, ValueError) as error:
        return _explain(error)


def _save(response: requests.Response, target: Path) -> Reply | _Failure:
    headers = response.headers
    encoding = headers.get("Content-Encoding", "").lower()
    if encoding in ("br", "deflate", "compress"):
        return _Failure(f"the server sent it as {encoding}, which was not asked for", False)
    total = response.raw.length_remaining
    with target.open("wb") as file, progress("Downloading", total) as advance:
        for chunk in response.raw.stream(1 << 18, decode_content=False):
            advance(file.write(chunk))
    content_type = headers.get("Content-Type", "").partition(";")[0].strip().lower()
    etag = headers.get("ETag", "")
    return Reply(True, None if _VAGUE_ETAG.match(etag) else etag, content_type, "gzip" in encoding)


def _refusal(response: requests.Response) -> _Failure:
    status = response.status_code
    cause = f"the server answered {status} {responses.get(status, '')}".rstrip()
    pause = 0.0
    with suppress(urllib3.exceptions.InvalidHeader):
        pause = urllib3.Retry().get_retry_after(response.raw) or 0
    if pause > LONGEST_PAUSE_SECONDS:
        return _Failure(f"{cause}, and asks for a wait of {pause:.0f} seconds", False)
    return _Failure(cause, status in _PASSING_STATUSES, pause)


def _explain(error: Exception) -> _Failure:
    match error:
        case requests.exceptions.SSLError():
            return _Failure("the server's certificate or encryption is not accepted", False)
        case requests.ConnectTimeout():
            return _Failure(f"no connection within {CONNECT_SECONDS:g} seconds", False)
        case requests.Timeout() | urllib3.exceptions.TimeoutError():
            return _Failure(f"the server sent nothing for {STALL_SECONDS:g} seconds", True)
        case requests.ConnectionError():
            return _Failure("the server cannot be reached", True)
        case requests.TooManyRedirects():
            return _Failure("the server redirects without end", False)
        case ValueError():
            return _Failure("it is no valid address, or redirects to none", False)
    return _Failure("the transfer broke off", True)
