"""Answers as methods of `Project`, which give data frames. The command line loads no pandas."""

import inspect
from collections.abc import Callable
from functools import cache
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from wiki_attention.publish.declared import declared
from wiki_attention.publish.question import Question

_CELL_BYTES = 24


@cache
def frame_method(name: str) -> Callable[..., pd.DataFrame]:
    """Make the method of an answer. Its frame has `attrs["provenance"]`, and `help` shows its options."""
    answer = declared(name)

    def method(self: Any, *positional: Any, **named: Any) -> pd.DataFrame:
        table, record = Question(self.workspace(), answer, answer.bind(*positional, **named)).ask(
            cell_bytes=_CELL_BYTES
        )
        frame = _frame(_with_dated_periods(table) if "by" in answer.options else table)
        frame.attrs["provenance"] = _SharedRecord(record)
        return frame

    bare = [each.replace(annotation=each.empty) for each in answer.signature.parameters.values()]
    first = inspect.Parameter("self", inspect.Parameter.POSITIONAL_OR_KEYWORD)
    vars(method)["__signature__"] = inspect.Signature([first, *bare], return_annotation=pd.DataFrame)
    method.__name__, method.__qualname__ = name, f"Project.{name}"
    method.__doc__ = "\n".join([answer.doc, "", *(f"{key}: {option.help}" for key, option in answer.options.items())])
    return method


class _SharedRecord(dict[str, Any]):
    """Pandas copies `attrs` deeply in every operation, which a list of a thousand inputs would slow."""

    def __deepcopy__(self, _: object) -> Self:
        return self


def _with_dated_periods(table: pa.Table) -> pa.Table:
    """Turn periods that are written as text, such as `2024-03`, into the times at which they begin, as days are."""
    if "period" not in table.column_names or table["period"].type != pa.string():
        return table
    labels = table["period"].combine_chunks().dictionary_encode()
    starts = pa.array(np.array(labels.dictionary.to_pylist(), "datetime64[ms]"))
    return table.set_column(table.column_names.index("period"), "period", starts.take(labels.indices))


def _frame(table: pa.Table) -> pd.DataFrame:
    """Convert a table. Counts stay whole numbers where some are missing, and dates become `datetime64`."""
    plain = [
        column.cast(pa.large_string()) if pa.types.is_dictionary(column.type) else column for column in table.columns
    ]
    return pa.table(plain, names=table.column_names).to_pandas(
        date_as_object=False, types_mapper=lambda kind: pd.Int64Dtype() if pa.types.is_integer(kind) else None
    )
