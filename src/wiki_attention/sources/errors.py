"""What can go wrong between a server and the disk."""

from wiki_attention.base.errors import DamagedFileError, WikiAttentionError


class NetworkError(WikiAttentionError):
    """A request failed for good. Other files may still be had."""


class ServerDownError(NetworkError):
    """Nothing more will be asked of this server in this run."""


class FileChangedError(DamagedFileError):
    """The server's file is no longer the one that was found. Find it again, and start over."""

    def __init__(self, file: object, cause: str = "it changed on the server while it was being read") -> None:
        super().__init__(file, cause)


class TransientError(Exception):
    """One attempt failed, and another may not."""

    def __init__(self, cause: str, retry_after: float = 0) -> None:
        super().__init__(cause)
        self.retry_after = retry_after


class StoppedError(Exception):
    """The source was closed, as by Ctrl-C, while a thread was waiting for it."""
