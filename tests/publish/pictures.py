"""Reading a chart back from the Matplotlib figure that it was drawn on."""

import itertools

from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text


def drawn(answer, *positional, **options):
    """Give the figure of an answer, once it is known that no text leaves it or lies on another."""
    figure = Figure()
    answer(*positional, **options, chart=figure)
    assert not (faults := misplaced(figure)), faults
    return figure


def words(figure):
    """Give all of a figure's text, with wrapped lines joined again."""
    return " | ".join(text.get_text().replace("\n", " ") for text in _texts(figure))


def y_ticks(axes):
    low, high = axes.get_ylim()
    return [tick for tick in axes.get_yticks() if low <= tick <= high]


def misplaced(figure):
    renderer = FigureCanvasAgg(figure).get_renderer()
    boxes = [(text.get_text(), text.get_window_extent(renderer).padded(-1)) for text in _texts(figure)]
    outside = [text for text, box in boxes if figure.bbox.count_contains(box.corners()) < 4]
    return outside + [(a, b) for (a, one), (b, other) in itertools.combinations(boxes, 2) if one.overlaps(other)]


def _texts(figure):
    """Leave out the labels of ticks beyond the limits, which exist but are not drawn."""
    unseen = {
        tick.label1
        for axes in figure.axes
        for axis in (axes.xaxis, axes.yaxis)
        for low, high in [sorted(axis.get_view_interval())]
        for tick in axis.get_major_ticks()
        if not (axes.axison and low <= tick.get_loc() <= high)
    }
    return [text for text in figure.findobj(Text) if text.get_visible() and text.get_text() and text not in unseen]
