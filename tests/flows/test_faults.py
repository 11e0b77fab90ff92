"""Short, seeded runs of the scenarios in `tests.faults`, which hold the assertions."""

import resource
from contextlib import nullcontext

from tests.faults import crashes


def test_kills_at_random_moments(tmp_path):
    assert crashes.kills(tmp_path, 8, crashes.text_jobs).total() == 8


def test_writes_that_fail_for_lack_of_room(tmp_path):
    def small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1_500_000, 1_500_000))

    crashes.out_of_space(
        tmp_path, tmp_path / "c.txt", lambda out: nullcontext({"preexec_fn": small_files})
    )


def test_four_writers_race_a_reader(tmp_path):
    assert crashes.race(tmp_path, 2) > 0
