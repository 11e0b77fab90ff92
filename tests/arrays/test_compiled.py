import ast
import os
import subprocess
import sys
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

import charlm
from charlm.arrays.hashing import ABSENT, StringTable
from charlm.arrays.ragged import as_strings_array, cut_strings, spans_of

# Alike in their first bytes, and on both sides of every length at which the table works otherwise.
strings = st.builds(
    lambda size, end: "a" * size + end,
    st.sampled_from([0, 5, 6, 13, 20, 253, 300]),
    st.text("ab\0é", max_size=3),
)


@given(st.lists(strings, max_size=600), st.lists(strings))
def test_a_table_numbers_and_finds_strings_as_a_dictionary_does(listed, asked):
    table, numbers = StringTable.of(*spans_of(as_strings_array(listed)))
    expected = {string: number for number, string in enumerate(dict.fromkeys(listed))}
    assert numbers.tolist() == [expected[string] for string in listed]
    assert cut_strings(table.data, table.offsets).to_pylist() == list(expected)
    found = table.find(*spans_of(as_strings_array(["skipped", *asked])[1:]))
    assert found.tolist() == [expected.get(string, ABSENT) for string in asked]


def test_no_kernel_calls_another_files_helper():
    """Numba would go on using the old helper after it has changed."""
    helpers, called = {}, []
    for file in Path(charlm.__file__).parent.rglob("*.py"):
        for node in ast.parse(file.read_text("utf-8")).body:
            marks = set(map(ast.unparse, getattr(node, "decorator_list", [])))
            if "helper" in marks:
                helpers.setdefault(node.name, set()).add(file)
            if marks & {"kernel", "helper"}:
                called += [(n.id, file) for n in ast.walk(node) if isinstance(n, ast.Name)]
    assert helpers
    assert [(name, file) for name, file in called if file not in helpers.get(name, {file})] == []


SCRIPT = """
import sys
from charlm.arrays.compiled import kernel

@kernel
def twice(number: int) -> int:
    return 2 * number

assert "numba" not in sys.modules
print(twice(21))
"""


def run_script(folder, **settings):
    (folder / "script.py").write_text(SCRIPT)
    line = [sys.executable, folder / "script.py"]
    return subprocess.check_output(line, env=os.environ | settings, text=True).strip()


def test_a_kernel_whose_stored_code_was_cut_short_is_compiled_again(tmp_path):
    assert run_script(tmp_path) == "42"
    for suffix in ("nbc", "nbi"):
        (stored,) = tmp_path.rglob(f"*.{suffix}")
        stored.write_bytes(b"")
        assert run_script(tmp_path) == "42"
        assert stored.stat().st_size


def test_a_kernel_runs_where_nothing_can_be_stored(tmp_path):
    (tmp_path / "__pycache__").touch()
    nowhere = str(tmp_path / "__pycache__" / "below a file")
    assert run_script(tmp_path, HOME=nowhere, XDG_CACHE_HOME=nowhere) == "42"
    assert not list(tmp_path.rglob("*.nbi"))
