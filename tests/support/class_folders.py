"""Class folders of synthetic clips."""

from itertools import count

from skelrec.synthetic import synthetic_motion
from writers import write_skeleton


def write_classes(folder, classes, first_seed=0):
    """Write a clip for each action in {sub-folder: actions}, named by its own seed."""
    seeds = count(first_seed)
    for name, actions in classes.items():
        (folder / name).mkdir(parents=True, exist_ok=True)
        for action, seed in zip(actions, seeds, strict=False):
            write_skeleton(folder / name / f"{seed}.skeleton", synthetic_motion(action, seed))
    return folder
