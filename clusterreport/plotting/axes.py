"""Axes that are quick to draw. Making a tick's five artists costs more than drawing them."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis, YAxis


class _OneTick(Axis):
    """Moves its first tick to each place in turn, as long as nothing depends on the others."""

    _label_is_placed = False

    def set_label_coords(self, *arguments: Any, **keywords: Any) -> None:
        super().set_label_coords(*arguments, **keywords)
        self._label_is_placed = True

    def draw(self, renderer: Any) -> None:
        places, formatter = np.asarray(self.get_majorticklocs()), self.get_major_formatter()
        texts = formatter.format_ticks(list(places))
        needs_layout = (self.get_label_text() and not self._label_is_placed) or formatter.get_offset()
        if (
            len(self.majorTicks) > 1
            or len(self.get_minorticklocs())
            or needs_layout
            or not self.get_visible()
        ):
            return super().draw(renderer)
        tick, (low, high) = self.majorTicks[0], sorted(self.get_view_interval())
        slack = 1e-10 * (high - low)
        for place, text in zip(places, texts, strict=True):
            if low - slack <= place <= high + slack:
                tick.update_position(place)
                tick.label1.set_text(text)
                tick.label2.set_text(text)
                tick.draw(renderer)
        return self.label.draw(renderer)


class _XAxis(_OneTick, XAxis):
    pass


class _YAxis(_OneTick, YAxis):
    pass


class QuickAxes(Axes):
    def _init_axis(self) -> None:
        """The hook by which matplotlib lets a projection choose its axis classes."""
        self.xaxis, self.yaxis = _XAxis(self, clear=False), _YAxis(self, clear=False)
        for side, spine in self.spines.items():
            spine.register_axis(self.xaxis if side in ("top", "bottom") else self.yaxis)
