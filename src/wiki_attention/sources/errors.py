"""What can go wrong between a server and the disk."""

from wiki_attention.base.errors import DamagedFileError, Failures, WikiAttentionError

_HOPELESS_AFTER = 5


class NetworkError(WikiAttentionError):
    """A request failed for good. Other files may still be had."""


class ServerDownError(NetworkError):
    """Nothing more will be asked of this server in this run."""


class FileChangedError(DamagedFileError):
    """The server's file is no longer the one that was found. Find it again, and start over."""

    def __init__(self, file: object, cause: str = "it changed on the server while it was being read") -> None:
        super().__init__(file, cause)


class NotDownloadedError(Exception):
    """A reader without a connection needs a range of bytes that is not on disk. Its arguments are the range."""


class TransientError(Exception):
    """One attempt failed, and another may succeed."""

    attempts = 6  # How many such failures in a row make a request fail for good.

    def __init__(self, cause: str, retry_after: float = 0) -> None:
        super().__init__(cause)
        self.retry_after = retry_after


class NoConnectionError(TransientError):
    """The server could not be reached. That is usually a wrong address or no network, so it is tried less often."""

    attempts = 3


class TooSlowError(TransientError):
    """The server did not have its reply in time. A smaller request may succeed."""


class StoppedError(Exception):
    """The source was closed, as by Ctrl-C, while a thread was waiting for it."""


class FileFailures(Failures):
    """Collects the failures of successive files, and tells when so many failed in a row that the rest would too."""

    def __init__(self) -> None:
        super().__init__()
        self._in_a_row = 0

    def record(self, error: WikiAttentionError | None, *, is_excused: bool = False) -> None:
        """Take in how one file went. An excused error counts towards giving up, but is not kept."""
        if error and not is_excused and error not in self.errors:
            self.errors.append(error)
        if isinstance(error, ServerDownError):
            self._in_a_row = _HOPELESS_AFTER
        elif not self.is_hopeless:
            self._in_a_row = self._in_a_row + 1 if isinstance(error, NetworkError) else 0

    @property
    def is_hopeless(self) -> bool:
        return self._in_a_row >= _HOPELESS_AFTER
