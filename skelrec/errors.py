"""The one family of exceptions that bad input raises."""

from collections.abc import Callable


class SkelrecError(Exception):
    """A fault in the user's input; the message names the source and the cause."""


class RecordingError(SkelrecError):
    """A recording cannot be read or holds nothing usable."""


class LayoutError(SkelrecError):
    """A layout is unknown, ambiguous or lacks joints that are needed."""


class ModelError(SkelrecError):
    """A model file is missing, damaged, foreign or unfit for the job."""


class DeviceError(SkelrecError):
    """The device asked for does not work."""


class DataError(SkelrecError):
    """A data set or a run cannot be used or written."""


class UsageError(SkelrecError):
    """An option has a wrong value or does not go with the others."""


OnError = Callable[[SkelrecError], None]
"""Takes the error of one input, so that the others can go on."""


def raise_error(error: SkelrecError) -> None:
    raise error
