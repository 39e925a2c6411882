"""Answers are made as Arrow tables. Python gets data frames; the command line, which loads no pandas, does not."""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ParamSpec, TypeAlias

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

Arguments = ParamSpec("Arguments")
Answer: TypeAlias = "pa.Table"


def as_frame(method: Callable[Arguments, Answer]) -> Callable[Arguments, "pd.DataFrame"]:
    @functools.wraps(method)
    def framed(*positional: Arguments.args, **named: Arguments.kwargs) -> "pd.DataFrame":
        return _frame(method(*positional, **named))

    return framed


def table_of(method: Any, *positional: Any, **named: Any) -> Answer:
    """Call a project's `as_frame` method for its Arrow table."""
    return method.__wrapped__(method.__self__, *positional, **named)


def _frame(table: Answer) -> "pd.DataFrame":
    """Counts stay whole numbers where some are missing, and dates become `datetime64`."""
    import pandas as pd
    import pyarrow as pa

    plain = [column.cast(pa.string()) if pa.types.is_dictionary(column.type) else column for column in table.columns]
    return pa.table(plain, names=table.column_names).to_pandas(
        date_as_object=False, types_mapper=lambda kind: pd.Int64Dtype() if pa.types.is_integer(kind) else None
    )
