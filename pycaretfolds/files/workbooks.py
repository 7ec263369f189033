"""A spreadsheet's cells as text, so that they get the same checks as a CSV file's."""

import datetime
import io
import re
import warnings
import zipfile
from xml.etree import ElementTree

from pycaretfolds.files import layout
from pycaretfolds.files.layout import SAMPLED_ROWS, Grid
from pycaretfolds.files.opening import chosen_table, parsing, reject_oversized
from pycaretfolds.files.options import Options
from pycaretfolds.files.splitting import as_columns


def split_workbook(data: bytes, options: Options) -> Grid:
    """Return the cells of the sheet that `table` names, or of the only one that has any."""
    from python_calamine import CalamineWorkbook

    with parsing("a workbook"), warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # of a default that is not used here
        archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(b"PK") else None
        reject_oversized(sum(part.file_size for part in archive.infolist()) if archive else 0)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = book.sheet_names
        if options.table is None and len(names) > 1:
            names = [name for name in names if book.get_sheet_by_name(name).start is not None]
        sheet = book.get_sheet_by_name(chosen_table(names, options.table, "sheets"))
        above = (sheet.start or (0, 0))[0]
        cells = sheet.to_python()[max((options.skip or 0) - above, 0) :]
        first = max(options.skip or 0, above) + 1
        records = [[_spelt(cell, options.decimal or ".") for cell in row] for row in cells]
        start = layout.first_row(records[:SAMPLED_ROWS], options, lambda at: f"row {first + at}")
        below = range(start + options.header, len(records))
        empty = {at for at in below if layout.is_blank(records[at])}
        if empty and archive and "xl/workbook.xml" in archive.namelist():
            empty -= {row - first for row in _rows_with_errors(archive, sheet.name)}
    rows = [at for at in below if at not in empty][: options.nrows]
    columns = as_columns((records[at] for at in rows), len(records[start]))
    return Grid(records[start], columns, lambda row: f"row {first + rows[row]}")


def _spelt(cell: object, mark: str) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", mark)
    return cell.isoformat() if isinstance(cell, datetime.date) else str(cell)


def _rows_with_errors(archive: zipfile.ZipFile, sheet: str) -> set[int]:
    """Find the rows of an .xlsx sheet with a cell such as #N/A, which calamine leaves empty."""
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    entry = next(entry for entry in sheets if entry.get("name") == sheet)
    link = next(value for key, value in entry.items() if key.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(other.attrib["Target"] for other in links if other.get("Id") == link)
    xml = archive.read(target[1:] if target.startswith("/") else f"xl/{target}")
    return set(map(int, re.findall(rb' r="[A-Z]+(\d+)"[^<>]* t="e"', xml)))
