"""`manifest.json`: what a run says of itself, in this format and in earlier ones."""

from charlm.store.manifest.migrations import migrated
from charlm.store.manifest.shape import Input, Json, Manifest, Metrics, TableFacts
