"""How days and numbers are written for the browser. `web/src/api.ts` describes the payloads."""

import json
import math
from datetime import date, timedelta
from typing import Any

from wiki_attention.base.arrays import Array

Payload = dict[str, Any]

_EPOCH = date(1970, 1, 1)


def day_number(day: date) -> int:
    return (day - _EPOCH).days


def day_of(number: int) -> date:
    return _EPOCH + timedelta(number)


def span(start: date, end: date) -> Payload:
    return {"start": day_number(start), "end": day_number(end)}


def number(value: float, digits: int = 0) -> float | None:
    """A missing value becomes null, and a whole one is written without a point."""
    if not math.isfinite(value):
        return None
    value = round(value, digits)
    return int(value) if value % 1 == 0 else value


def number_list(values: Array, digits: int = 0) -> list[float | None]:
    return [number(value, digits) for value in values.tolist()]


def encode(payload: Any) -> bytes:
    return json.dumps(payload, ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode()
