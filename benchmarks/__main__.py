"""python -m benchmarks [SECTION ...]: prints the tables of docs/performance.md and scaling.md."""

import sys
from importlib import import_module

SECTIONS = [
    "tokens",
    "counts",
    "models",
    "scoring",
    "mixing",
    "verdicts",
    "cleaning",
    "calls",
    "sentences",
    "analysis",
    "findings",
    "names",
    "interfaces",
    "scale",
    "billion",
    "reading",
    "budgets",
    "faults",
]

if unknown := set(sys.argv[1:]) - set(SECTIONS):
    sys.exit(f"No section {min(unknown)}. There are: {', '.join(SECTIONS)}.")
for section in sys.argv[1:] or SECTIONS:
    import_module(f"benchmarks.{section}").main()
