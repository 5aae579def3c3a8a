"""A digest of every stored figure. A report prints it, so that an edit of any sample changes the report."""

import hashlib

import numpy as np

from runner.results.samples import Samples


def seal(samples: Samples) -> str:
    digest = hashlib.sha256()
    for name, column in sorted(samples.columns.items()):
        # One byte order and one stand-in for NaN, so that every machine agrees.
        digest.update(name.encode() + np.nan_to_num(column.astype(float), nan=-1).astype("<f8").tobytes())
    return digest.hexdigest()[:32]
