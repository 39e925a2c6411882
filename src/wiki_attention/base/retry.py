"""The policy for trying again, which requests and renames share, and for starting over when the store changes."""

import time
from collections.abc import Callable
from typing import Any, TypeVar

from wiki_attention.base.errors import StoreChangedError

Result = TypeVar("Result")
Error = TypeVar("Error", bound=Exception)

_LONGEST_WAIT, _JITTER = 60, 0.2  # In multiples of the first wait.
_ATTEMPTS_ON_A_CHANGING_STORE = 5


def retry(
    attempt: Callable[[], Result],
    on: type[Error],
    *,
    wait: float,
    stop: Callable[[Error, int, float], bool | None],
    is_excused: Callable[[Error], bool] = lambda error: False,
    sleep: Callable[[float], None] = time.sleep,
) -> Result:
    """Call `attempt` until it raises no error of the type `on`. The pauses start at `wait` seconds and double.

    `stop` is given each error, the number of failures in a row and the seconds since the first. To give up, it returns
    True or raises an error of its own. After an error that `is_excused` there is no pause, and the count starts again.
    """
    try:
        return attempt()
    except on as error:
        unjudged = [error]
    import tenacity  # It is slow to import, so only a failure pays for it.

    def resume() -> Result:
        if unjudged:
            raise unjudged.pop()
        return attempt()

    def judge(state: Any) -> bool:
        if is_excused(error := state.outcome.exception()):
            raise tenacity.TryAgain
        return bool(stop(error, state.attempt_number, state.seconds_since_start))

    backing_off = tenacity.Retrying(
        retry=tenacity.retry_if_exception_type(on),
        wait=tenacity.wait_exponential(wait, _LONGEST_WAIT * wait) + tenacity.wait_random(0, _JITTER * wait),
        stop=judge,
        sleep=sleep,
        reraise=True,
    )
    return tenacity.Retrying(retry=tenacity.retry_never)(backing_off, resume)  # It repeats on TryAgain alone.


def retry_if_store_changes(attempt: Callable[[], Result]) -> Result:
    """Repeat work if a file that it read was replaced or evicted meanwhile. `attempt` must open a new workspace."""
    return retry(
        attempt, StoreChangedError, wait=0, stop=lambda _, failures, __: failures >= _ATTEMPTS_ON_A_CHANGING_STORE
    )
