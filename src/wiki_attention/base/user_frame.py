"""A data frame that a Python caller gives in place of a file. Nothing here imports pandas."""

from dataclasses import dataclass, field
from typing import Any, Protocol, TypeGuard


class Frame(Protocol):
    """A pandas data frame, an Arrow table, or another frame that Arrow can read."""

    @property
    def columns(self) -> Any: ...


def is_frame(value: object) -> TypeGuard[Frame]:
    return hasattr(value, "columns")


@dataclass(frozen=True)
class UserFrame:
    """A copy of a frame's cells, which later changes to the frame do not reach. A missing cell is None."""

    headings: list[Any]
    columns: list[list[Any]] = field(repr=False)
    row_labels: list[Any] = field(repr=False)  # As the frame prints them: its index, or positions from 0.

    name = "the data frame"

    def __str__(self) -> str:
        return self.name

    @classmethod
    def of(cls, frame: Any) -> "UserFrame":
        """Copy a frame. A named index of pandas counts as a column."""
        if isinstance(frame, cls):
            return frame
        if not hasattr(frame, "iloc"):
            import pyarrow as pa

            table = pa.table(frame)
            return cls(table.column_names, [column.to_pylist() for column in table.columns], list(range(len(table))))
        # Arrow would refuse a column of mixed types, even one that is not used.
        if any(frame.index.names):
            frame = frame.reset_index(allow_duplicates=True)
        columns = [column.astype(object).where(column.notna(), None).tolist() for _, column in frame.items()]
        return cls(list(frame.columns), columns, list(frame.index))
