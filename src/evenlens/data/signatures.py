"""What a file is, by its first bytes, so that a refusal can name it."""

import re

from evenlens.errors import InputError

FAISS = rb"I[A-Za-z0-9]{3}..[\0\1]\0"  # the kind of index, then the vectors' width
_EXPORT = "Export its rows as Parquet or CSV."
_RESAVE = "Save its vectors with numpy.save, or as Parquet."
_KINDS = (
    (FAISS, "a FAISS index", "Give it as --vectors, beside a table of its rows."),
    (rb"\x93NUMPY", "a NumPy array", "Give it as vectors, in a file whose name ends in .npy."),
    (rb"PAR1\x15", "a Parquet file", "End its name in .parquet."),
    (rb"ARROW1\0\0|\xff{4}...\0\x10\0\0\0", "an Arrow or Feather file", "Save it as Parquet (Dataset.to_parquet)."),
    (rb"ORC[\0-\x1f]|Obj\x01", "an ORC or Avro file", _EXPORT),
    (rb"\x80[\x02-\x05]", "a Python pickle", f"It is never opened, since that could run code. {_RESAVE}"),
    (
        rb"PK\x03\x04.{26}[^\0]*?data\.pkl",
        "a PyTorch file",
        f"It is never opened, since that could run code. {_RESAVE}",
    ),
    (rb"PK\x03\x04.{26}[^\0]*?\.npy", "NumPy's .npz archive", _RESAVE),
    (rb"PK\x03\x04", "a zip archive", "If it holds images, end its name in .zip; if it is a workbook, in .xlsx."),
    (rb".{4}\0{4}\{\x22", "a safetensors file", _RESAVE),
    (rb"\x89HDF|MATLAB \d", "an HDF5 or MATLAB file", _RESAVE),
    (rb"SQLite format 3\0", "an SQLite database", _EXPORT),
    (rb".{8}DUCK.\0", "a DuckDB database", _EXPORT),
    (rb"PGDMP[\0-\x1f]", "a dump from pg_dump", "Restore it, and give the database's postgresql:// address."),
    (rb"\x1f\x8b", "compressed with gzip", "Unpack it. Only a text file whose name ends in .gz is read as it is."),
    (rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|\x04\x22\x4d\x18", "compressed with bzip2, xz, zstd or LZ4", "Unpack it."),
    (rb"7z\xbc\xaf|Rar!\x1a", "a 7z or RAR archive", "Unpack it."),
    (rb".{257}ustar[ \0]", "a tar archive", "Unpack it. Images are read from a file whose name ends in .tar."),
    (rb"\xd0\xcf\x11\xe0", "an old Office file", "If it is a workbook, end its name in .xls."),
    (rb"%PDF-\d", "a PDF document", _EXPORT),
    (rb"\xff\xd8\xff|\x89PNG|GIF8[79]a|RIFF....WEBP", "one image", "Give a folder or zip of images, or a table."),
    (rb"version https://git-lfs\.", "a Git LFS pointer, not the file itself", "Fetch it with: git lfs pull"),
)


def refuse_known_binary(start: bytes, name: str) -> None:
    """Raise an error that says what this file is, if its first bytes tell."""
    for pattern, kind, cure in _KINDS:
        if re.match(pattern, start[:512], re.DOTALL):
            raise InputError(f"{name} is {kind}. {cure}")
