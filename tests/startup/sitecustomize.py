"""Run first by every process that the tests start. Collecting garbage slows large imports."""

import gc

gc.set_threshold(200_000)
