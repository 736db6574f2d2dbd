"""Tables of any library, and the values of a batch as the text that the command would be given."""

import csv
import io
import warnings
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from carom._document import typed
from carom._errors import InputError, SceneWarning
from carom._values import plain


def columns_of(table: Any) -> dict[str, Any] | None:
    """The columns of a data frame, an Arrow table, a structured array or a dict, by name. None for anything else."""
    if hasattr(table, "to_frame"):
        table = table.to_frame()
    if hasattr(table, "items"):
        pairs = [(str(name), column) for name, column in table.items()]
    elif (names := _column_names(table)) is not None:
        pairs = [(str(name), table[name]) for name in names]
    else:
        return None
    for name, count in Counter(name for name, _ in pairs).items():
        if count > 1:
            warnings.warn(f'{count} columns are named "{name}", and the last is used', SceneWarning, stacklevel=4)
    # `DataFrame.to_dict` gives each column as a dict from the index to the cells.
    return {name: column.values() if isinstance(column, Mapping) else column for name, column in pairs}


def _column_names(table: Any) -> Iterable[str] | None:
    fields = getattr(getattr(table, "dtype", None), "names", None)
    return fields or getattr(table, "column_names", None) or getattr(table, "columns", None)


def spread(key: str, values: object) -> str:
    """What would be typed after `--vary KEY=`."""
    values = plain(values)
    if isinstance(values, str) or not isinstance(values, Iterable):
        return typed(key, values)
    words = [typed(key, value) for value in values]
    if not words:
        raise InputError(f"{key}: there are no values")
    if any("," in word for word in words):
        raise InputError(f"{key}: each value must be a single one with no comma; vary a component, or use cases")
    return ",".join(words)


def cases_as_csv(cases: Any, name: str = "cases") -> str:
    """The text of a CSV file of cases or tracks, from a table or from a list of dicts."""
    given = columns_of(cases)
    columns = {
        key: _cells(name, key, values) for key, values in (_transposed(name, cases) if given is None else given).items()
    }
    if len({len(cells) for cells in columns.values()}) > 1:
        raise InputError(f"{name}: the columns must all have the same length")
    # Each row begins with its number, under no name, as pandas writes it. A reader of case files passes over empty
    # rows and comments, and with its number no row can look like either.
    rows = ((case, *cells) for case, cells in enumerate(zip(*columns.values(), strict=True)))
    text = io.StringIO()
    csv.writer(text).writerows([("", *columns), *rows])
    return text.getvalue()


def _transposed(name: str, cases: object) -> dict[str, object]:
    rows: list[Any] = list(cases) if isinstance(cases, Iterable) else [cases]
    if not all(hasattr(row, "keys") and set(row.keys()) == set(rows[0].keys()) for row in rows):
        raise InputError(f"{name}: every row must be a dict with the same keys")
    return {str(key): [row[key] for row in rows] for key in (rows[0].keys() if rows else ())}


def _cells(name: str, key: str, values: object) -> list[str]:
    values = plain(values)
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise InputError(f"{name}: {key} must have a value for each row")
    return [_cell(key, plain(value)) for value in values]


def _cell(key: str, value: object) -> str:
    """A value that is missing or isn't finite fails its own case, and not the whole batch."""
    if value is None:
        return ""
    return repr(value) if isinstance(value, float) else typed(key, value, finite=False)
