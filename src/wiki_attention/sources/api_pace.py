"""Wikimedia's rate limit: so many requests a minute for one contact, over all wikis and both web APIs."""

import time
from contextlib import suppress

from filelock import FileLock

from wiki_attention.base.fingerprint import fingerprint
from wiki_attention.base.reporter import Reporter
from wiki_attention.sources.etiquette import lock_folder

REQUESTS_PER_MINUTE = 200
MINUTE = 61.0  # The extra second allows for requests that overtake each other on their way.
_BURST_PER_MINUTE = 240  # The Robot policy asks for fewer than 5 a second.
LONG_JOB = 100  # The time of more requests than this is announced first.


def seconds_for(requests: int) -> float:
    """Give the time that the rate limit dictates for a long job."""
    return requests * MINUTE / REQUESTS_PER_MINUTE


def announce(reporter: Reporter, what: str, requests: int) -> bool:
    """Say how long the requests for some things take, if they make a long job. Tells whether they do."""
    if requests > LONG_JOB:
        reporter.note(
            f"{what} need {requests:,} requests, which take about {describe_seconds(seconds_for(requests))} at "
            f"Wikimedia's limit of {REQUESTS_PER_MINUTE} a minute. It is safe to stop; the same command goes on."
        )
    return requests > LONG_JOB


def describe_seconds(seconds: float) -> str:
    minutes = max(1, round(seconds / 60))
    return f"{minutes} minute{'s' * (minutes > 1)}" if minutes < 120 else f"{seconds / 3600:.1f} hours"


class Pace:
    """The times of the last minute's requests. All of this user's processes share them, as they share the limit."""

    def __init__(self, address: str, contact: str) -> None:
        self._path = lock_folder() / f"requests-{fingerprint(address, contact)}.txt"

    def reserve(self, *, evenly: bool) -> float:
        """Reserve a time for one request, and give the seconds until then.

        A short job may send 4 a second. A long one spaces them `evenly` over the minute, which takes no longer.
        """
        with FileLock(self._path.with_suffix(".lock")):
            now, times = time.time(), []
            with suppress(FileNotFoundError, ValueError):
                times = [float(line) for line in self._path.read_bytes().split()]
            # Times far ahead are from before the clock was set back.
            times = [each for each in times if now - MINUTE < each < now + 2 * MINUTE][-REQUESTS_PER_MINUTE:]
            gap = seconds_for(1) if evenly else MINUTE / _BURST_PER_MINUTE
            due = max(now, times[-1] + gap) if times else now
            if len(times) == REQUESTS_PER_MINUTE:
                due = max(due, times[0] + MINUTE)
            self._path.write_bytes(" ".join(map(repr, [*times, due])).encode())
        return due - now
