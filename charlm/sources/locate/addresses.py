"""Kinds of address, and how to name one without its secrets."""

import hashlib
import re
from urllib.parse import quote, unquote

from charlm.sources.filenames import RUNNING_TEXT, format_of

BUILTIN_CORPORA = {"python-docs": [], "brown": ["genre"]}
"""With the columns that each always carries."""

_SCHEME = re.compile(r"\s*([A-Za-z][A-Za-z0-9+.-]+)://")
# The first branch is for a password typed with a bare /, ? or # in it.
_CREDENTIALS = re.compile(r"^[^/?#@:\[]*:(?!\d*(?:[/?#]|$))[^@]*@(?:[^/?#]*@)?|^[^/?#]*@")
_SECRET_PARAMETER = re.compile(
    r"(token|secret|password|passwd|pwd|credentials?|signature|session_?id|jwt)$"
    r"|(api|access|secret)[-_]?key|^x-(amz|goog)-"
    r"|^(pass|auth|authorization|expires|key-pair-id|sig)$",
    re.IGNORECASE,
)
# These change with each renewal of an Azure signature, but elsewhere may mean anything.
_SIGNED_TERMS = re.compile(r"(s[eptv]|sk[etv])=")
_WEB_ADDRESS = re.compile(r"(?P<site>(?i:https?)://[^/]*/)(?P<path>[^#]*)(?P<mark>#.*)?", re.S)
_DIGESTED = re.compile(r"\*{3}[0-9a-f]{12}/[^/]*")
# Twelve letters and digits in a row that are no plain word; or many with hyphens, as in a UUID.
_TOKEN = re.compile(
    r"(?<![A-Za-z0-9])(?![A-Z]?[a-z]+(?![A-Za-z0-9]))[A-Za-z0-9]{12}|^(?=.*\d).{24}"
)
_WILDCARD = re.compile(r"[*?]|\[.+\]")


def scheme(address: str) -> str | None:
    match = _SCHEME.match(address)
    return match[1].lower() if match else None


def redact(address: str) -> str:
    """A URL without its credentials, folders and query values. Anything else stays as it is."""
    if not scheme(address):
        return address
    base, query = split_query(address)
    base = without_secret_path(base)
    hidden = (re.sub(r"^([\w.-]+=(?=[^=]))?.*", r"\1***", part, flags=re.S) for part in query)
    return f"{base}?{'&'.join(hidden)}" if query else base


def without_secret_path(address: str) -> str:
    """A web address with a digest in place of all between its host and its file's name.

    It takes one without credentials or query. A path can give access, as a shared link's does.
    """
    match = _WEB_ADDRESS.fullmatch(address)
    if not match or _DIGESTED.fullmatch(match["path"]):
        return address
    name = file_name(address)
    if unquote(match["path"]) == name:
        return address
    digest = hashlib.sha256(match["path"].encode()).hexdigest()[:12]
    return f"{match['site']}***{digest}/{quote(name)}{match['mark'] or ''}"


def file_name(address: str) -> str:
    """The end of a web address's path, unless that could be a token. Then it is empty."""
    match = _WEB_ADDRESS.fullmatch(address)
    name = unquote(match["path"]).rpartition("/")[2].partition(";")[0] if match else ""
    return "" if "." not in name and _TOKEN.search(name) else name


def identity(url: str) -> str:
    """A name for a URL that outlives its tokens, and tells `?page=1` from `?page=2`.

    A secret can go by any name, so the parameters that remain appear only as a digest. The path
    is still whole.
    """
    base, query = split_query(url)
    lasting = [part for part in query if not _SECRET_PARAMETER.search(part.partition("=")[0])]
    if any(part.startswith("sig=") for part in query):
        lasting = [part for part in lasting if not _SIGNED_TERMS.match(part)]
    if not lasting:
        return base
    return f"{base}#{hashlib.sha256('&'.join(lasting).encode()).hexdigest()[:12]}"


def split_query(url: str) -> tuple[str, list[str]]:
    """The URL up to its query, without credentials; and the query's parameters."""
    start, _, rest = url.strip().partition("://")
    rest = _CREDENTIALS.sub("", rest, count=1)
    if start.lower() == "s3" and not re.search(r"\?[\w-]+=", rest):
        return f"{start}://{rest}", []  # In a key, ? is a wildcard and # a character.
    path, _, query = rest.partition("#")[0].partition("?")
    return f"{start}://{path}", [part for part in query.split("&") if part]


def is_running_text(address: str) -> bool:
    """Whether its name alone shows that it is no table."""
    return address in BUILTIN_CORPORA or format_of(address) in RUNNING_TEXT


def has_wildcard(text: str) -> bool:
    return bool(_WILDCARD.search(text))
