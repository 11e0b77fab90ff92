"""`--memory`: the budget, its default, and the refusal of what cannot fit."""

import ctypes
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import psutil
import pyarrow as pa

from charlm.errors import InputError
from charlm.runtime.progress import log

MB = 10**6
LIBRARY_BYTES = 310 * MB
"""What Python, Polars, Arrow and Numba occupy before any data."""
MAPPED_LIBRARY_BYTES = 200 * MB
"""The most of that which is their own files."""
SMALLEST_SHARE = 50 * MB
SMALLEST_BUDGET = 400 * MB
CONTROL_GROUPS, OWN_CONTROL_GROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")
_UNITS = {"k": 1, "m": 2, "g": 3, "t": 4}


class BudgetError(InputError):
    """Something that cannot be split does not fit."""

    def __init__(self, what: str, budget: int, needed: int, remedy: str = "") -> None:
        super().__init__(what, budget, needed, remedy)
        self.what, self.budget, self.needed, self.remedy = what, budget, needed, remedy

    def __str__(self) -> str:
        megabytes = -(-self.needed // (100 * MB)) * 100
        return (
            f"{self.what} needs more memory than the budget of {self.budget // MB} MB. "
            f"Give --memory {megabytes}MB{self.remedy and ', or ' + self.remedy}."
        )

    def covering(self, whole_job: Callable[[], int]) -> InputError:
        """The same refusal with a budget that holds `whole_job` bytes of data, too."""
        log.info(f"{self.what} does not fit. Measuring what the whole job needs …")
        needed = max(self.needed, LIBRARY_BYTES + whole_job())
        return BudgetError(self.what, self.budget, needed, self.remedy).final()

    def final(self) -> InputError:
        """The same refusal, where no later step needs more."""
        return InputError(str(self))


def parse_size(text: str) -> int:
    match = re.fullmatch(r"([0-9]{1,9}(?:\.[0-9]+)?) ?([kmgt])(i?)b?", text.strip().lower())
    if not match:
        raise InputError(f"{text!r} is no size. Write it like 600MB or 2GB.")
    size = int(float(match[1]) * (1024 if match[3] else 1000) ** _UNITS[match[2]])
    if size < SMALLEST_BUDGET:
        raise InputError(f"{text} is below the smallest budget, {SMALLEST_BUDGET // MB}MB.")
    return size


def default_budget() -> int:
    return max(SMALLEST_BUDGET, min([psutil.virtual_memory().total, *_group_limits()]) // 2)


def has_room(budget: int, size: int) -> bool:
    """Whether the process can grow by so much. Near that, allocators give back what is free."""
    # Twice, since a task that began just before has yet to grow.
    if _resident() + 2 * size <= budget:
        return True
    pa.default_memory_pool().release_unused()
    with suppress(AttributeError, OSError, TypeError):  # Only glibc has the call, or the habit.
        ctypes.CDLL(None).malloc_trim(0)
    return _resident() + size <= budget


def _resident() -> int:
    """Without a mapped model, whose pages the system drops when it needs them."""
    memory = psutil.Process().memory_info()
    return int(memory.rss - max(0, getattr(memory, "shared", 0) - MAPPED_LIBRARY_BYTES))


def _group_limits() -> Iterator[int]:
    """Of this process's control group and each one above it, where Slurm and systemd set theirs."""
    memberships = ["0::/", "0:memory:/"]
    with suppress(OSError):
        memberships += OWN_CONTROL_GROUPS.read_text().splitlines()
    for membership in memberships:
        _, controllers, group = membership.split(":", 2)
        if not controllers:
            top, names = CONTROL_GROUPS, ["memory.max", "memory.high"]
        elif "memory" in controllers.split(","):
            top, names = CONTROL_GROUPS / "memory", ["memory.limit_in_bytes"]
        else:
            continue
        own = Path(group.lstrip("/"))
        for file in (top / folder / name for folder in (own, *own.parents) for name in names):
            with suppress(OSError, ValueError):  # No such limit, or "max".
                yield int(file.read_text())
