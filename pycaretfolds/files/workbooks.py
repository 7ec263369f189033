"""A spreadsheet's cells as text, so that they get the same checks as a CSV file's."""

import datetime
import io
import warnings
import zipfile

import pyarrow as pa

from pycaretfolds.files import layout
from pycaretfolds.files.layout import SAMPLED_ROWS, Grid
from pycaretfolds.files.opening import chosen_table, parsing, reject_oversized
from pycaretfolds.files.options import Options


def split_workbook(data: bytes, options: Options) -> Grid:
    """Return the cells of the sheet that `table` names, or of the only one that has any."""
    from python_calamine import CalamineWorkbook

    with parsing("a workbook"), warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # of a default that is not used here
        if zipfile.is_zipfile(io.BytesIO(data)):
            reject_oversized(sum(m.file_size for m in zipfile.ZipFile(io.BytesIO(data)).infolist()))
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = book.sheet_names
        if options.table is None and len(names) > 1:
            names = [name for name in names if book.get_sheet_by_name(name).start is not None]
        sheet = book.get_sheet_by_name(chosen_table(names, options.table, "sheets"))
        above, cells = (sheet.start or (0, 0))[0], sheet.to_python()
    skipped = max((options.skip or 0) - above, 0)
    records = [[_spelt(cell, options.decimal or ".") for cell in row] for row in cells[skipped:]]

    def place(at: int) -> str:
        return f"row {above + skipped + at + 1}"

    start = layout.first_row(records[:SAMPLED_ROWS], options, place)
    below = range(start + options.header, len(records))
    rows = [at for at in below if not layout.is_blank(records[at])][: options.nrows]
    columns = [pa.chunked_array([cells]) for cells in layout.as_columns(records[at] for at in rows)]
    return Grid(records[start], columns, lambda row: place(rows[row]))


def _spelt(cell: object, mark: str) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", mark)
    return cell.isoformat() if isinstance(cell, datetime.date) else str(cell)
