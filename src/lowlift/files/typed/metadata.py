"""Keeping what a table's metadata says of its columns true when the columns change."""

import json
from collections.abc import Mapping
from contextlib import suppress

_PANDAS, _GEO = b"pandas", b"geo"
# These repeat the schema, and their readers do without them.
_SCHEMAS = (
    b"org.apache.spark.sql.parquet.row.metadata",
    b"parquet.avro.schema",
    b"avro.schema",
    b"iceberg.schema",
    b"huggingface",
)

type Metadata = dict[bytes, bytes]


def with_columns(metadata: Metadata, names: Mapping[str, str]) -> Metadata:
    """`names` has the new name of each column that stays and keeps its type, by its old one."""
    metadata = {key: value for key, value in metadata.items() if key not in _SCHEMAS}
    with suppress(KeyError, ValueError, TypeError):
        said = json.loads(metadata[_PANDAS])
        said["columns"] = [
            one if new == one["field_name"] else one | {"name": new, "field_name": new}
            for one in said["columns"]
            if (new := names.get(one["field_name"])) is not None
        ]
        said["index_columns"] = [
            names[one] if isinstance(one, str) else one
            for one in said["index_columns"]
            if not isinstance(one, str) or one in names
        ]
        said["column_indexes"] = []  # Labels such as numbers would now be mixed with texts.
        metadata[_PANDAS] = json.dumps(said).encode()
    with suppress(KeyError, ValueError, TypeError):
        said = json.loads(metadata.pop(_GEO))
        if kept := {names[name]: one for name, one in said["columns"].items() if name in names}:
            primary = names.get(said["primary_column"], next(iter(kept)))
            metadata[_GEO] = json.dumps(
                said | {"columns": kept, "primary_column": primary}
            ).encode()
    return metadata
