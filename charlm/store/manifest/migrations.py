"""Manifests of earlier formats, as today's code expects them. Stored files are never rewritten."""

import json
from pathlib import Path
from typing import Any

from charlm.sources.locate.addresses import without_secret_path

_FORMAT_1_TOKENIZERS = Path(__file__).with_name("format-1-tokenizers.json")


def migrated(manifest: dict[str, Any]) -> dict[str, Any]:
    if manifest["format_version"] > 1:
        return manifest
    return _without_secret_paths(manifest) | {"rules": _rules(manifest["parameters"])}


def _rules(given: dict[str, Any]) -> dict[str, Any]:
    """Format 1 has only the tokenizer's name, and tells an imported model by its option."""
    if "tokenizer" not in given:
        return {}
    known = json.loads(_FORMAT_1_TOKENIZERS.read_bytes())
    rule = known["tokenizers"][given["tokenizer"]] | {"sentence_rule": known["sentence_rule"]}
    rule |= {"lowers": rule["lowers"] and not given["keep_case"], "segment": given["segment"]}
    smoothing = "imported" if "from_arpa" in given else given.get("smoothing")
    return {"tokenizer": rule, "smoothing": smoothing}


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
