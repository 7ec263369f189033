"""Reading back the data and the words that a picture holds."""

import io
from xml.etree import ElementTree

import matplotlib
import numpy as np


def artist(ax, label):
    (found,) = [one for one in (*ax.lines, *ax.collections) if one.get_label() == label]
    return found


def points(ax, label):
    """Return the x and the y of a line or a set of markers."""
    (line,) = [line for line in ax.lines if line.get_label() == label]
    return line.get_xydata().T


def spans(collection):
    """Return the least and the greatest x of each bar or segment."""
    corners = [path.vertices[:, 0] for path in collection.get_paths()]
    return np.array([(x.min(), x.max()) for x in corners])


def row_names(ax):
    return [label.get_text() for label in ax.get_yticklabels()]


def column_names(ax):
    return [label.get_text() for label in ax.get_xticklabels()]


def legend_names(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def words(ax):
    """Render the figure, and return each piece of text as a reader sees it."""
    svg = io.BytesIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        ax.figure.savefig(svg, format="svg")
    return [node.text for node in ElementTree.fromstring(svg.getvalue()).findall(".//{*}text")]


def assert_legible(ax):
    """Everything lies within the figure, the axes keep their room, and no names overlap."""
    figure = ax.figure
    figure.draw_without_rendering()
    drawn = figure.get_tightbbox()
    assert min(drawn.x0, drawn.y0) > -0.05
    assert (drawn.max < figure.get_size_inches() + 0.05).all()
    assert ax.bbox.width > 0.3 * figure.bbox.width
    captions = [text for one in (ax, *ax.child_axes) for text in (one.title, one.xaxis.label)]
    boxes = [text.get_window_extent() for text in captions if text.get_text()]
    assert all(
        box.count_overlaps(boxes) == 1 and 0 < box.x0 < box.x1 < figure.bbox.x1 for box in boxes
    )
    for axis in (ax.yaxis, *(one.xaxis for one in ax.child_axes or [ax])):
        upright = [text for text in axis.get_ticklabels() if text.get_rotation() % 90 == 0]
        boxes = [text.get_window_extent() for text in upright]
        assert all(box.count_overlaps(boxes) == 1 for box in boxes)
