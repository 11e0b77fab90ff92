"""Arrays that are worked out from a run once, and then mapped into every process that needs them.

CACHE/derived/<dataset>-<run>/run      the run's address, touched at each use
CACHE/derived/<dataset>-<run>/<name>/  a file for each array; it appears in one step, flushed
CACHE/derived/<one digit>.lock         held to write or delete those

The dataset and the run stand there as digests. Anything may be deleted at any time.
"""

from charlm.store.derived.keeping import derived
from charlm.store.derived.sweeping import sweep
