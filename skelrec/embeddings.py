"""The file that `embed` writes."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from skelrec.base.arrays import Floats
from skelrec.base.files import PathLike, atomic_write, require_suffix
from skelrec.errors import DataError, UsageError
from skelrec.model.sample import Sample


def save_embeddings(embedded: Iterable[tuple[Sample, Floats]], path: PathLike) -> tuple[int, int]:
    """Write what `Recognizer.embed_many` yields as an `.npz` file; return the array's shape."""
    require_suffix(path, ".npz")
    files, people, vectors = [], [], []
    examples, output = {}, Path(path).resolve()
    for sample, vector in embedded:
        examples[sample.joints.shape[-1]] = sample.file
        if len(examples) > 1:
            raise DataError(
                f"{examples[2]} is 2D but {examples[3]} is 3D; their embeddings cannot be "
                "compared, so embed them separately"
            )
        if Path(sample.file).resolve() == output:
            raise UsageError(f"{path}: is an input too; give the embeddings another name")
        files.append(sample.file)
        people.append(str(sample.person))
        vectors.append(vector)
    if not vectors:
        raise DataError(f"{path}: not written, since no input could be read")
    with atomic_write(path) as partial, partial.open("wb") as file:
        np.savez(file, embeddings=np.array(vectors), files=files, people=people)
    return len(vectors), len(vectors[0])
