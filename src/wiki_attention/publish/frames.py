"""Answers are made as Arrow tables. Python gets data frames; the command line, which loads no pandas, does not."""

import functools
import inspect
from typing import TYPE_CHECKING, Any, ParamSpec, Protocol, Self, TypeAlias, cast, overload

from wiki_attention.base.arguments import PathLike
from wiki_attention.publish.charts import CHARTED, OVER_TIME
from wiki_attention.publish.question import Question, named_arguments

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

Arguments = ParamSpec("Arguments")
Answer: TypeAlias = "pa.Table"


class TableMethod(Protocol[Arguments]):
    """A method of `Project` as it is written."""

    __name__: str

    def __call__(_, self: Any, *positional: Arguments.args, **named: Arguments.kwargs) -> Answer: ...


class FrameMethod(Protocol[Arguments]):
    """A method as `as_frame` leaves it."""

    @overload
    def __call__(self, *positional: Arguments.args, **named: Arguments.kwargs) -> "pd.DataFrame": ...

    @overload
    def __call__(self, *positional: Any, chart: PathLike | None, **named: Any) -> "pd.DataFrame": ...


def as_frame(method: TableMethod[Arguments]) -> FrameMethod[Arguments]:
    """Make a `Project` method give a data frame with `attrs["provenance"]`, and take `chart` if it has a picture."""

    @functools.wraps(method)
    def framed(project: Any, *positional: Any, chart: Any = None, chart_style: Any = None, **named: Any) -> Any:
        arguments = named_arguments(method, positional, named)
        question = Question(project, method, arguments, chart=chart, chart_style=chart_style)
        frame = _frame(question.answer())
        frame.attrs["provenance"] = _SharedRecord(question.record)
        return frame

    if method.__name__ in CHARTED:
        _show_chart_keywords(framed, has_style=method.__name__ in OVER_TIME)
    return cast("FrameMethod[Arguments]", framed)


def table_of(method: Any, *positional: Any, **named: Any) -> Answer:
    """Call a project's `as_frame` method for its Arrow table."""
    arguments = named_arguments(method.__wrapped__, positional, named)
    return Question(method.__self__, method.__wrapped__, arguments).answer()


class _SharedRecord(dict[str, Any]):
    """Pandas copies `attrs` deeply in every operation, which a list of a thousand inputs would slow."""

    def __deepcopy__(self, _: object) -> Self:
        return self


def _show_chart_keywords(method: Any, *, has_style: bool) -> None:
    """Put them in the signature and the docstring, for `help` and for completion."""
    signature = inspect.signature(method)
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None)
        for name in ("chart", "chart_style")[: 1 + has_style]
    ]
    parameters = sorted([*signature.parameters.values(), *added], key=lambda parameter: parameter.kind)
    method.__signature__ = signature.replace(parameters=parameters)
    method.__doc__ = f"{inspect.getdoc(method)}\n\n`chart` is a .png, .svg or .pdf file to draw the answer in."
    method.__doc__ += ' `chart_style` is "log", or "years" to overlay them.' * has_style


def _frame(table: Answer) -> "pd.DataFrame":
    """Convert a table. Counts stay whole numbers where some are missing, and dates become `datetime64`."""
    import pandas as pd
    import pyarrow as pa

    plain = [column.cast(pa.string()) if pa.types.is_dictionary(column.type) else column for column in table.columns]
    return pa.table(plain, names=table.column_names).to_pandas(
        date_as_object=False, types_mapper=lambda kind: pd.Int64Dtype() if pa.types.is_integer(kind) else None
    )
