"""The files of a data set, whether they lie in folders or inside archives."""

import os
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from lzma import LZMAError
from pathlib import Path, PurePosixPath
from typing import IO

from skelrec.base.limits import MAX_FILE_BYTES, MAX_SET_BYTES
from skelrec.errors import DataError, RecordingError

_TAR_SUFFIXES = (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
_DAMAGED = (zipfile.BadZipFile, tarfile.TarError, zlib.error, LZMAError, EOFError, RuntimeError)


@dataclass(frozen=True, slots=True)
class Member:
    """A file on disk, or one that is read in place from the zip file `archive`."""

    path: str
    archive: str | None = None

    def __str__(self) -> str:
        return self.path if self.archive is None else f"{self.archive}/{self.path}"

    @property
    def name(self) -> str:
        return self.path.replace("\\", "/").rpartition("/")[2]

    @property
    def stem(self) -> str:
        return self.name.rpartition(".")[0]

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        try:
            if self.archive is None:
                with Path(self.path).open("rb") as file:
                    self._check_size(os.fstat(file.fileno()).st_size)
                    yield file
            else:
                archive = _open_zip(self.archive)
                self._check_size(archive.getinfo(self.path).file_size)
                with archive.open(self.path) as packed:
                    yield packed
        except OSError as error:
            raise RecordingError(f"{self}: {error.strerror or error}") from error
        except _DAMAGED as error:
            raise RecordingError(f"{self}: damaged in its archive ({error})") from error

    def text(self, limit: int = -1) -> str:
        with self.open() as file:
            return file.read(limit).decode("utf-8-sig", errors="replace")

    def _check_size(self, size: int) -> None:
        if size > MAX_FILE_BYTES:
            raise RecordingError(f"{self}: {size:,} bytes; the limit is {MAX_FILE_BYTES:,}")


# Opening NTU's zip reads a directory of 57,000 entries, so each process does that once.
@lru_cache(maxsize=8)
def _open_zip(path: str) -> zipfile.ZipFile:
    return zipfile.ZipFile(path)


def close_archives() -> None:
    _open_zip.cache_clear()


def is_tar(path: Path) -> bool:
    return path.name.casefold().endswith(_TAR_SUFFIXES) and not path.is_dir()


def is_zip(path: Path) -> bool:
    return path.suffix.casefold() == ".zip" and not path.is_dir()


def list_members(source: Path) -> Iterator[Member]:
    """Yield the files of a folder, with those of the zip files in it, or of one zip file."""
    if is_zip(source):
        with _reading(source):
            names = _open_zip(str(source)).namelist()
        yield from (Member(name, str(source)) for name in names if not name.endswith("/"))
        return
    if not source.is_dir():
        yield Member(str(source))
    for folder, _, names in os.walk(source):
        for name in names:
            if name.casefold().endswith(".zip") and zipfile.is_zipfile(Path(folder, name)):
                yield from list_members(Path(folder, name))
            else:
                yield Member(f"{folder}{os.sep}{name}")


def unpack(archive: Path, folder: Path) -> None:
    """Write an archive's plain files under `folder`, and nowhere else."""
    total = 0
    with _reading(archive):
        for name, size, file in _contents(archive):
            if (total := total + size) > MAX_SET_BYTES:
                raise DataError(f"{archive}: unpacks to over the limit of {MAX_SET_BYTES:,} bytes")
            parts = PurePosixPath(name.replace("\\", "/").replace(":", "_")).parts
            target = folder.joinpath(*(part for part in parts if part.strip("./")))
            target.parent.mkdir(parents=True, exist_ok=True)
            with file, target.open("wb") as copy:
                shutil.copyfileobj(file, copy)


def _contents(archive: Path) -> Iterator[tuple[str, int, IO[bytes]]]:
    if is_zip(archive):
        with zipfile.ZipFile(archive) as zipped:
            for entry in zipped.infolist():
                if not entry.is_dir():
                    yield entry.filename, entry.file_size, zipped.open(entry)
        return
    with tarfile.open(archive) as tar:
        for item in tar:
            if item.isfile() and (file := tar.extractfile(item)):
                yield item.name, item.size, file


@contextmanager
def _reading(archive: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DataError(f"{archive}: {error.strerror or error}") from error
    except _DAMAGED as error:
        cause = str(error).partition("\n")[0].rstrip(":")
        raise DataError(f"{archive}: not a whole archive ({cause})") from error
