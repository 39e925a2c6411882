"""Errors whose message is meant for the user. The command line prints them without a traceback."""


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
