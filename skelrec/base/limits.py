"""Limits on input, far above real use and checked before memory is allocated."""

from skelrec.errors import RecordingError

MAX_FILE_BYTES = 4 * 2**30
MAX_FRAMES = 10_000_000
MAX_PEOPLE = 1_000
MAX_JOINTS = 1_000
MAX_POINTS = 200_000_000  # frames x people x joints
MAX_TABLE_COLUMNS = 20_000
MAX_PADDING = 100  # the people in the fullest frame, over the average
MAX_MARKS = 1_000_000
MAX_NESTING = 200
MAX_LINE_BYTES = 16 * 2**20
MAX_COORDINATE = 1e9
MAX_SET_BYTES = 64 * 2**30


def check_size(source: str, frames: int, people: int, joints: int) -> None:
    """Refuse a recording that is larger than the limits."""
    for count, limit, what in (
        (frames, MAX_FRAMES, "frames"),
        (people, MAX_PEOPLE, "people in a frame"),
        (joints, MAX_JOINTS, "joints a person"),
        (frames * people * joints, MAX_POINTS, "joint positions"),
    ):
        if count > limit:
            raise RecordingError(f"{source}: {count:,} {what}; the limit is {limit:,}")
