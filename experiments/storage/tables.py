"""Parquet files that carry a checksum, Durbar's version, and a label that says which work they are a part of."""

import pyarrow as pa
from pyarrow import parquet

from durbar.engine.inputs.checksums import BLANK, seal
from durbar.engine.version import VERSION

_LABEL = "durbar.shard"
_RISING = "game_id", "block"
_NUMBERED = *_RISING, "chance_seed", "moves_id"  # too many values for a dictionary


def encode(table: pa.Table, label: str) -> bytes:
    """In the plain and dictionary encodings that every reader knows."""
    names = [f"{field.name}.list.element" if pa.types.is_nested(field.type) else field.name for field in table.schema]
    sink = pa.BufferOutputStream()
    with parquet.ParquetWriter(
        sink,
        table.schema,
        use_dictionary=[name for name in names if name not in _NUMBERED],
        # LZ4 is quicker, which shows with the fastest agents, but does little for rising numbers.
        compression={name: "zstd" if name in _RISING else "lz4" for name in names},
        # Without a count of their blanks, fastparquet misreads whole numbers.
        write_statistics=[field.name for field in table.schema if pa.types.is_integer(field.type)],
        write_batch_size=2**16,
        data_page_version="1.0",
    ) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata({_LABEL: label, "durbar.version": VERSION, "durbar.checksum": BLANK})
    return seal(sink.getvalue().to_pybytes())


def label_of(file: parquet.ParquetFile) -> str:
    """Empty for a file from before there were labels."""
    return (file.metadata.metadata or {}).get(_LABEL.encode(), b"").decode()
