"""How days and numbers are written for the browser. `web/src/api.ts` describes the payloads."""

import json
import math
from datetime import date, timedelta
from typing import Any

import numpy as np

from wiki_attention.base.arrays import Array

Payload = dict[str, Any]

_EPOCH = date(1970, 1, 1)
_LARGEST_WITH_DECIMALS = 10_000


def day_number(day: date) -> int:
    return (day - _EPOCH).days


def day_of(number: int) -> date:
    return _EPOCH + timedelta(number)


def span(start: date, end: date) -> Payload:
    return {"start": day_number(start), "end": day_number(end)}


def number(value: float, digits: int = 0) -> float | None:
    """Round a value. A missing one becomes null, and a whole one is written without a point."""
    if not math.isfinite(value):
        return None
    value = round(value, digits)
    return int(value) if value % 1 == 0 else value


def number_list(values: Array, digits: int = 0) -> list[float | None]:
    """Do as `number` does for a whole array."""
    values = np.round(values, digits)
    known = np.isfinite(values)
    cells, whole = values.astype(object), values == np.floor(np.where(known, values, 0))
    cells[whole], cells[~known] = values[whole].astype(np.int64), None
    return cells.tolist()


def view_list(views: Array) -> list[float | None]:
    """Round weighted views to whole ones, but keep the decimals of small counts, where they matter."""
    return number_list(np.where(np.abs(views) > _LARGEST_WITH_DECIMALS, np.round(views), views), 2)


def encode(payload: Any) -> bytes:
    return json.dumps(payload, ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode()
