"""Errors whose message is meant for the user. The command line prints them without a traceback."""

import os
from collections.abc import Iterator
from contextlib import contextmanager


class WikiAttentionError(Exception):
    """Something failed."""

    exit_status = 1


class UsageError(WikiAttentionError):
    """The arguments, the config or a file that the user wrote is wrong."""

    exit_status = 2


class DamagedFileError(WikiAttentionError):
    """A file cannot be trusted. Work on other files goes on."""

    def __init__(self, file: object, cause: str) -> None:
        super().__init__(file, cause)

    def __str__(self) -> str:
        return "{}: {}".format(*self.args)


class StoreChangedError(WikiAttentionError):
    """A stored file was replaced or removed while it was in use. Asking again, of a new workspace, mends that."""

    def __str__(self) -> str:
        return f"{self.args[0]}: it was replaced or removed while it was being read. Ask again."


@contextmanager
def errors_named(file: object) -> Iterator[None]:
    """Put a file's name in the system's errors that have none, such as those of read() and write()."""
    try:
        yield
    except OSError as error:
        if error.errno and not error.filename:
            raise OSError(error.errno, os.strerror(error.errno), str(file)) from None
        raise


class Failures:
    """Holds errors back until all that can be done is done."""

    def __init__(self) -> None:
        self.errors: list[WikiAttentionError] = []

    @contextmanager
    def collect(self, kind: type[WikiAttentionError] = WikiAttentionError) -> Iterator[None]:
        try:
            yield
        except kind as error:
            self.errors.append(error)

    def raise_any(self) -> None:
        if len(self.errors) == 1:
            raise self.errors[0]
        if self.errors:
            kind = UsageError if any(isinstance(error, UsageError) for error in self.errors) else WikiAttentionError
            raise kind("\n".join(map(str, self.errors)))
