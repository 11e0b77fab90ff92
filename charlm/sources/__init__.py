"""Address -> documents: the one reader for corpora and name lists.

`resolve` turns an address into a list of hashed files, and `read` turns each into batches of rows.
"""

from charlm.sources.ahead import fetched_ahead
from charlm.sources.batch import Batch
from charlm.sources.formats.columns import carried_name
from charlm.sources.locate.addresses import BUILTIN_CORPORA, is_running_text, redact
from charlm.sources.locate.catalogue import fetch_builtin
from charlm.sources.locate.combining import combined
from charlm.sources.locate.resolver import resolve
from charlm.sources.options import ReadOptions, TextOptions, where_present
from charlm.sources.reader import lines_of, open_text, read
from charlm.sources.source import Source, SourceFile
