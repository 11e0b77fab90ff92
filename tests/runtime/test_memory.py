import pytest

from charlm.errors import InputError
from charlm.runtime import memory
from tests.support import write_lines


@pytest.mark.parametrize(
    ("membership", "limited"),
    [
        ("0::/slurm/job/step", "slurm/memory.max"),
        ("4:memory:/a/b", "memory/a/memory.limit_in_bytes"),
    ],
)
def test_a_parent_control_group_sets_the_default(tmp_path, monkeypatch, membership, limited):
    monkeypatch.setattr(memory, "OWN_CONTROL_GROUPS", write_lines(tmp_path / "own", [membership]))
    monkeypatch.setattr(memory, "CONTROL_GROUPS", tmp_path)
    write_lines(tmp_path / "slurm/job/step/memory.max", ["max"])
    write_lines(tmp_path / limited, [1_000_000_000])
    assert memory.default_budget() == 500_000_000


@pytest.mark.parametrize(
    ("text", "size"), [("600MB", 6e8), ("2 gb", 2e9), ("1.5G", 1.5e9), ("1GiB", 2**30)]
)
def test_sizes(text, size):
    assert memory.parse_size(text) == size


@pytest.mark.parametrize("text", ["", "2", "2 gigs", "-1GB", "1e3MB"])
def test_what_is_no_size_is_refused(text):
    with pytest.raises(InputError, match="no size"):
        memory.parse_size(text)
