"""Integers stored seven bits to a byte, lowest first, as in Parquet's footer and in .xlsb."""

from typing import IO


def read_varint(stream: IO[bytes]) -> int:
    byte = int.from_bytes(stream.read(1))
    return byte if byte < 128 else byte - 128 + (read_varint(stream) << 7)
