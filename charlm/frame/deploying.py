"""The step that `prefect.yaml` runs when it is deployed."""

from pathlib import Path


def working_folder() -> dict[str, str]:
    return {"folder": str(Path.cwd())}
