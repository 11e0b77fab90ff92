"""python -m benchmarks [SECTION ...]: prints the tables of docs/performance.md."""

import sys
import time
import traceback
from importlib import import_module

SECTIONS = [
    *("interfaces", "counts", "models", "scoring", "mixing", "verdicts", "cleaning", "findings"),
    *("analysis", "sentences", "calls", "names", "tokens", "reading", "scale", "budgets", "faults"),
]
ON_REQUEST = ["billion"]

if unknown := set(sys.argv[1:]) - {*SECTIONS, *ON_REQUEST}:
    sys.exit(f"No section {min(unknown)}. There are: {', '.join(SECTIONS + ON_REQUEST)}.")
failed = []
for section in sys.argv[1:] or SECTIONS:
    started = time.monotonic()
    try:
        import_module(f"benchmarks.{section}").main()
    except Exception:  # The others are still worth their time.
        traceback.print_exc()
        failed.append(section)
    print(f"{section}: {(time.monotonic() - started) / 60:.1f} minutes", file=sys.stderr)
sys.exit(f"Failed: {', '.join(failed)}." if failed else 0)
