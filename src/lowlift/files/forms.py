"""The file formats (*forms*) that Lowlift reads and writes, and those it recognises to refuse."""

import json
import re
from enum import Enum
from pathlib import Path

from lowlift.errors import LowliftError
from lowlift.files.compression import plain_name
from lowlift.files.origin import Origin


class Form(Enum):
    CSV = ".csv"
    TSV = ".tsv"
    JSON_LINES = ".jsonl"
    PARQUET = ".parquet"
    ARROW = ".arrow"
    XLSX = ".xlsx"
    SQL = ".sql"  # a script of updates, for a table in a database


_BY_EXTENSION = {form.value: form for form in Form} | {
    ".tab": Form.TSV,
    ".ndjson": Form.JSON_LINES,
    ".parq": Form.PARQUET,
    ".pq": Form.PARQUET,
    ".feather": Form.ARROW,
    ".ipc": Form.ARROW,
}
_TEXT_EXTENSIONS = (".txt", ".dat", ".psv")  # These say only that the file is text.

_READ = {
    Form.PARQUET: rb"PAR1\x15",
    Form.ARROW: rb"ARROW1\0|FEA1|\xff\xff\xff\xff",
    Form.XLSX: rb"PK\x03\x04|\xd0\xcf\x11\xe0",
}
_AS_CSV = "save the table as CSV or Parquet"
_REFUSED = {
    rb"SQLite format 3\0": ("an SQLite database", "name it as sqlite:///{name}, with `table`"),
    rb".{8}DUCK..\0\0": ("a DuckDB database", "name it as duckdb:///{name}, with `table`"),
    rb"PGDMP[\0-\x09]": ("a PostgreSQL dump", "restore it, and give the database's URL"),
    rb"\0\x01\0\0Standard (Jet|ACE) DB": ("an Access database", _AS_CSV),
    rb"PARE": ("an encrypted Parquet file", _AS_CSV),
    rb"Obj\x01": ("an Avro file", _AS_CSV),
    rb"ORC[\0-\x1f]": ("an ORC file", _AS_CSV),
    rb"\x89HDF\r\n|CDF[\x01\x02\x05]": ("an HDF5 or NetCDF file", _AS_CSV),
    rb"\$FL[23]@": ("an SPSS file", _AS_CSV),
    rb"<stata_dta>|[n-s][\x01\x02]\x01\0": ("a Stata file", _AS_CSV),
    rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}": ("a SAS file", _AS_CSV),
    rb"RD[AXB][23]\n|X\n\0\0\0[\x02\x03]": ("an R data file", _AS_CSV),
    rb"MATLAB \d\.\d MAT-file": ("a MATLAB file", _AS_CSV),
    rb"\x93NUMPY": ("a NumPy array", _AS_CSV),
    rb"\x80[\x02-\x05]": ("a Python pickle", _AS_CSV),
    rb"[\x03\x30\x83].[\x01-\x0c][\x01-\x1f].{8}\0\0": ("a dBase file", _AS_CSV),
    rb"%PDF-\d": ("a PDF document", _AS_CSV),
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": ("a picture", _AS_CSV),
    rb"7z\xbc\xaf": ("a 7z archive", "unpack it"),
    rb"Rar!\x1a": ("a RAR archive", "unpack it"),
    rb".{257}ustar(\0|  \0)": ("a tar archive", "unpack it"),
    rb"\x04\x22\x4d\x18": ("an LZ4 file", "unpack it"),
    rb"(?i:\s*<(!doctype html|html|table)\b)": ("an HTML page", _AS_CSV),
    rb"\s*<\?xml\s": ("an XML document", _AS_CSV),
    rb'\s*(\[\s*[{\[]|\{\s*"[^\n]*"\s*:)': ("a JSON document", "save it as JSON Lines"),
}
_HEAD_BYTES = 1 << 20


def form_of(origin: Origin) -> Form:
    """Recognise a file's form by its content, not its extension. The default is delimited text."""
    head = origin.read(_HEAD_BYTES).removeprefix(b"\xef\xbb\xbf")
    for form, magic in _READ.items():
        if re.match(magic, head):
            return form
    if _is_json_line(head):
        return Form.JSON_LINES
    for magic, (kind, advice) in _REFUSED.items():
        if re.match(magic, head[:1000], re.DOTALL):
            hint = advice.format(name=origin.name)
            raise LowliftError(f"{origin.name} is {kind}, which cannot be read so; {hint}")
    return Form.CSV


def _is_json_line(head: bytes) -> bool:
    line, end, _ = head.lstrip().partition(b"\n")
    if not line.startswith(b"{"):
        return False
    try:
        return isinstance(json.loads(line), dict)
    except ValueError:
        return not end and len(head) >= _HEAD_BYTES - 3  # The line is longer than the head.


def requested_form(output: Path, input_path: Path | None, input_form: Form) -> Form:
    """The form that an output's name asks for. With no extension, that is the input's."""
    extension = _extension(output)
    if not extension or (input_path and extension == _extension(input_path)):
        return input_form
    if input_path and (_extension(input_path), extension) == (".xlsm", ".xlsx"):
        raise LowliftError(f"{output} would lose the macros of {input_path}; name it .xlsm")
    if extension in _TEXT_EXTENSIONS:
        return input_form if input_form in (Form.TSV, Form.JSON_LINES) else Form.CSV
    if extension not in _BY_EXTENSION:
        known = ".csv, .tsv, .jsonl, .parquet, .arrow, .feather or .xlsx"
        raise LowliftError(f"cannot write {output}: use {known}")
    return _BY_EXTENSION[extension]


def names_a_table(path: Path) -> bool:
    return _extension(path) in (*_BY_EXTENSION, *_TEXT_EXTENSIONS, ".xlsm")


def _extension(path: Path) -> str:
    return Path(plain_name(path).lower()).suffix
