"""Runs under a Python that has PyArrow. Beside each Parquet file that it is given, it writes what
PyArrow reads of that, as JSON."""

import json
import sys
from typing import Any

from pyarrow import parquet  # type: ignore


def range_of(chunk: Any) -> list[Any] | None:
    bounds = chunk.statistics
    return [bounds.min, bounds.max] if bounds.has_min_max else None


for path in sys.argv[1:]:
    file = parquet.ParquetFile(path)
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    with open(f"{path}.pyarrow", "w") as output:
        output.write(json.dumps({
            "types": {field.name: str(field.type) for field in file.schema_arrow},
            "columns": file.read().to_pydict(),
            "groups": [[group.num_rows, [range_of(group.column(i)) for i in range(group.num_columns)]]
                       for group in groups]}))
