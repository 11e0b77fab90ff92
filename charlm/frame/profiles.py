"""Whether Prefect's settings name a server, found without the seconds that importing it takes."""

import os
import re
from pathlib import Path
from typing import Any

SETTING = "PREFECT_API_URL"


def names_a_server() -> bool:
    """Looks where Prefect does: the environment, the working folder's files, the active profile."""
    if SETTING in os.environ:
        return bool(os.environ[SETTING])
    home = Path(os.environ.get("PREFECT_HOME", "~/.prefect")).expanduser()
    profiles = _toml(Path(os.environ.get("PREFECT_PROFILES_PATH", home / "profiles.toml")), SETTING)
    active = os.environ.get("PREFECT_PROFILE") or profiles.get("active")
    project = _toml(Path("pyproject.toml"), "prefect.api").get("tool", {}).get("prefect", {})
    return bool(
        profiles.get("profiles", {}).get(active, {}).get(SETTING)
        or any(s.get("api", {}).get("url") for s in (project, _toml(Path("prefect.toml"), "url")))
        or re.search(rf"^(export )?{SETTING} *= *\S", _text(Path(".env")), re.M)
    )


def _toml(path: Path, telltale: str) -> dict[str, Any]:
    text = _text(path)
    if telltale not in text and "[tool.prefect]" not in text:
        return {}
    import tomllib

    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return {}


def _text(path: Path) -> str:
    try:
        return path.expanduser().read_text("utf-8", "replace")
    except OSError:
        return ""
