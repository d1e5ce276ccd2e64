"""Pictures that occur twice in a pool."""

import numpy as np

from evenlens.data.spelling import counted, quoted
from evenlens.measure.pool import Pool


def copy_notes(pool: Pool, fingerprints: np.ndarray) -> list[str]:
    notes = []
    ordered = np.sort(fingerprints)
    repeated = ordered[1:][ordered[1:] == ordered[:-1]]
    if len(repeated) and pool.frames is None:
        twins = np.flatnonzero(np.isin(fingerprints, repeated))
        first, second = twins[fingerprints[twins] == fingerprints[twins[0]]][:2]
        notes.append(
            f"{pool.name} has {counted(len(repeated), 'duplicate')}, such as "
            f"{quoted(pool.id_of(second))} of {quoted(pool.id_of(first))}. Each counts as an image, which makes the "
            "intervals too narrow."
        )
        for attribute in pool.attributes:
            labelled = twins[attribute.codes[twins] >= 0]
            order = labelled[np.argsort(fingerprints[labelled], kind="stable")]
            torn = order[1:][(np.diff(fingerprints[order]) == 0) & (np.diff(attribute.codes[order]) != 0)]
            if len(torn):
                notes.append(
                    f"Copies of one picture, such as {quoted(pool.id_of(torn[0]))}, have different labels for "
                    f"{attribute.name}, and count in each of those groups. Check them."
                )
    return notes
