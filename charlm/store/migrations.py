"""Manifests of earlier formats, as today's code expects them. Stored files are never rewritten."""

from typing import Any

from charlm.sources.locate.addresses import without_secret_path


def migrated(manifest: dict[str, Any]) -> dict[str, Any]:
    return _without_secret_paths(manifest) if manifest["format_version"] == 1 else manifest


def _without_secret_paths(manifest: dict[str, Any]) -> dict[str, Any]:
    """Format 1 recorded a URL's whole path, which new runs and reports must not repeat."""
    typed_text = ("prompt", "pattern")
    return manifest | {
        "origin": " ".join(map(without_secret_path, manifest["origin"].split(" "))),
        "parameters": {
            name: without_secret_path(value)
            if isinstance(value, str) and name not in typed_text
            else value
            for name, value in manifest["parameters"].items()
        },
        "inputs": [i | {"address": without_secret_path(i["address"])} for i in manifest["inputs"]],
    }
