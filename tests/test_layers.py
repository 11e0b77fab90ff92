"""The shape of the source, as docs/architecture.md draws it."""

import ast
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
LAYERS = [
    *("errors", "options", "runtime", "storage", "arrays", "sources", "store", "text", "tokens"),
    *("ngram", "phrases", "lm", "filtering", "names", "report", "jobs", "frame", "flows"),
]
"""Each may import those before it."""
ONLY_IN = {
    **dict.fromkeys(["prefect", "prefect_dask", "distributed", "argparse"], "charlm/frame/"),
    **dict.fromkeys(["tensorflow", "keras"], "charlm/names/models/framework.py"),
}
MOST_MODULES = 12


def files(*folders):
    return sorted(file for folder in folders for file in (ROOT / folder).rglob("*.py"))


def imports(file):
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{file} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def layer_of(module):
    return module.removeprefix("charlm.").partition(".")[0]


def test_no_import_runs_against_the_layers():
    # The package's own two files are its front doors, and the frame asks where the flows lie.
    doors = {("__init__", None), ("__main__", None), ("frame", "charlm.flows")}
    upward = []
    for file in files("charlm", "flows"):
        layer = layer_of(".".join(file.relative_to(ROOT).with_suffix("").parts))
        for module in imports(file):
            is_ours = module.startswith(("charlm.", "flows.")) and module != "charlm.__version__"
            allowed = not is_ours or doors & {(layer, None), (layer, module)}
            if not allowed and LAYERS.index(layer_of(module)) > LAYERS.index(layer):
                upward.append((str(file), module))
    assert upward == []


def test_heavy_frameworks_stay_in_their_rooms():
    for file in files("charlm", "flows"):
        for library in {module.partition(".")[0] for module in imports(file)} & ONLY_IN.keys():
            assert file.relative_to(ROOT).as_posix().startswith(ONLY_IN[library]), (file, library)


def test_each_package_is_small_and_says_its_job():
    for folder in {file.parent for file in files("charlm")}:
        assert len(list(folder.glob("[!_]*.py"))) <= MOST_MODULES, folder
        assert ast.get_docstring(ast.parse((folder / "__init__.py").read_text("utf-8"))), folder


@pytest.mark.parametrize("flow", files("flows"), ids=lambda file: file.stem)
def test_a_flow_imports_the_frame_before_any_large_library(flow):
    """The frame sets up the process. Another flow will do, since that imports it first."""
    light = ("dataclasses.", "functools.", "typing.", "pydantic.", "charlm.errors.")
    first = next(module for module in imports(flow) if not module.startswith(light))
    assert first.startswith(("charlm.frame.", "charlm.flows."))


def test_tests_need_no_benchmark():
    assert [f for f in files("tests") if any(m.startswith("benchmarks") for m in imports(f))] == []


def test_the_manual_draws_these_layers():
    picture = (ROOT / "docs/architecture.md").read_text("utf-8").split("```")[1]
    drawn = re.findall(r"^\S* +(\w+)(?:/|\.py) ", picture, re.M)
    assert drawn == LAYERS[::-1]
