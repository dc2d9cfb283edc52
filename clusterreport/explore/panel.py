"""The widget that `study.explore()` returns."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from html import escape
from importlib.resources import files
from typing import Any, Generic

import ipywidgets as widgets

from clusterreport.errors import InputError
from clusterreport.exhibits.section import stylesheet
from clusterreport.explore import displays
from clusterreport.explore.exploration import Exploration, Study
from clusterreport.explore.tabs import TABS, button, note, with_class
from clusterreport.geometry.process_state import quiet_libraries
from clusterreport.progress import LOGGER


class Panel(widgets.VBox, Generic[Study]):
    """Pick, weigh, label and edit by mouse. Get one from `Study.explore`.

    Attributes
    ----------
    study : Study
        What the panel shows now.
    code : str
        The lines of Python that make it, as `mine`, from the explored `study`.
    """

    def __init__(self, study: Study):
        self.exploration, self._is_busy = Exploration(study), False
        self.tabs = widgets.Tab([tab(self.exploration, self.act) for tab in TABS])
        self.tabs.titles = [tab.title for tab in TABS]
        self.tabs.observe(lambda _: self.act(lambda: None), "selected_index")
        self.undo = button("Undo", self.act, self.exploration.undo, icon="undo")
        self.reset = button("Start again", self.act, self.exploration.reset)
        self.headline, self.message, self.pictures, self.details, self.lines = (
            with_class(widgets.HTML(), name)
            for name in ("headline", "message", "pictures", "details", "code")
        )
        self._drawn: Study | None = None
        css = files(__package__).joinpath("panel.css").read_text(encoding="utf-8")
        look = with_class(widgets.HTML(f"{stylesheet()._repr_html_()}<style>{css}</style>"), "look")
        top = with_class(widgets.HBox([self.headline, self.undo, self.reset]), "top")
        result = with_class(widgets.VBox([self.pictures, self.details]), "result")
        body = with_class(widgets.HBox([with_class(self.tabs, "tabs"), result]), "body")
        super().__init__([look, top, self.message, body, self.lines])
        with_class(self, "panel")
        self.act(lambda: None)

    @property
    def study(self) -> Study:
        return self.exploration.study

    @property
    def code(self) -> str:
        return self.exploration.code

    def act(self, step: Callable[[], Any]) -> None:
        """Take a step, and show the state that it leaves. What that does to the controls is no step."""
        if self._is_busy:
            return
        self._is_busy, self.message.value = True, ""
        self.add_class("cr-busy")
        try:
            with quiet_libraries, self._telling():
                self._take(step)
            with quiet_libraries, self._telling():
                self._show()
        finally:
            self._is_busy = False
            self.remove_class("cr-busy")

    def _take(self, step: Callable[[], Any]) -> None:
        edits = self.exploration.edit_count
        step()
        is_asked = step in (self.exploration.undo, self.exploration.reset)
        if self.exploration.edit_count < edits and not is_asked:
            self._tell("This clustering starts without your edits and names. Undo brings them back.")

    def _show(self) -> None:
        study, tab = self.study, self.tabs.children[self.tabs.selected_index]
        self.undo.disabled = self.reset.disabled = not self.exploration.can_undo
        about = note("The same in Python, from the study that you explored. The result is also in .study.")
        self.lines.value = f'{about}<pre class="mathjax_ignore">{escape(self.code)}</pre>'
        if study is not self._drawn:
            self.headline.value = displays.headline(study.view)
            self.pictures.value, self._drawn = displays.pictures(study.view), study
        tab.show()
        self.details.value = tab.details()

    def _tell(self, text: str, kind: str = "notice") -> None:
        message = f'<div class="cr-{kind} mathjax_ignore" role="alert">{escape(text)}</div>'
        if message not in self.message.value:
            self.message.value += message

    @contextmanager
    def _telling(self) -> Iterator[None]:
        """Errors and warnings show in the panel, since those of a widget reach no cell."""

        def show_warning(record: logging.LogRecord) -> bool:
            if is_warning := record.levelno >= logging.WARNING:
                self._tell(record.getMessage())
            return not is_warning

        LOGGER.addFilter(show_warning)
        try:
            yield
        except InputError as error:
            self._tell(str(error), "error")
        except Exception as error:
            self._tell(f"This step failed ({type(error).__name__}: {error}).", "error")
            raise
        finally:
            LOGGER.removeFilter(show_warning)

    def __repr__(self) -> str:
        return "<clusterreport panel, which shows in Jupyter>"
