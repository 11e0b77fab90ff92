"""Mantel's (1963) test for a linear trend: z = r √(n − 1), over all n documents.

r correlates a document's place in time with the root of the n-gram's rate in it. Each document is
one observation, so that no single one can give a high z, however often it repeats a word.
"""

import numpy as np

from charlm.arrays.compiled import Floats, Int64s, kernel
from charlm.phrases.trends.timeline import Documents


@kernel
def tested(
    bounds: Int64s,
    counts: Int64s,
    numbers: Int64s,
    documents: Documents,
    size: int,
    mean_time: float,
    time_spread: float,
) -> tuple[Int64s, Floats]:
    """Each n-gram's count, documents and peak; and its z."""
    times, tokens, totals = documents
    figures, scores = np.zeros((len(bounds) - 1, 3), np.int64), np.zeros(len(bounds) - 1)
    for gram in range(len(scores)):
        roots = squares = products = highest = 0.0
        last_time = in_group = -1
        for row in range(bounds[gram], bounds[gram + 1]):
            time, rate = times[numbers[row]], counts[row] / tokens[numbers[row]]
            if time == len(totals):
                break
            figures[gram, 0] += counts[row]
            figures[gram, 1] += 1
            roots += np.sqrt(rate)
            squares += rate
            products += np.sqrt(rate) * (time - mean_time)
            in_group = counts[row] + (in_group if time == last_time else 0)
            last_time = time
            if in_group / totals[time] > highest:
                highest, figures[gram, 2] = in_group / totals[time], time
        variance = squares / size - (roots / size) ** 2
        if variance > 1e-12 * squares / size:
            scores[gram] = products / size / np.sqrt(variance) / time_spread * np.sqrt(size - 1)
    return figures.ravel(), scores
