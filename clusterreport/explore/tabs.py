"""The panel's controls, a tab for each way of steering. None keeps a state: `show` sets it from the study."""

from collections.abc import Callable
from functools import partial
from html import escape
from itertools import groupby
from typing import Any

import ipywidgets as widgets

from clusterreport.catalog.aims import AIMS
from clusterreport.catalog.indexes import INDEXES, PROFILE
from clusterreport.catalog.limits import USUAL_KS
from clusterreport.exhibits.formats import percent
from clusterreport.explore import displays
from clusterreport.explore.exploration import Exploration
from clusterreport.phrases import counted
from clusterreport.plotting.palette import ACCENT, colour, glyph

Act = Callable[[Callable[[], Any]], None]  # takes a step, and shows what came of it
_MOST_WEIGHT = 5
_SLOW_INDEX = "stability"  # a weight for it would refit every candidate


def with_class(widget: Any, *classes: str) -> Any:
    for name in classes:
        widget.add_class(f"cr-{name}")
    return widget


def note(text: str) -> str:
    """For a widget of HTML, the only kind that reads no formula into its text."""
    return f'<div class="cr-note mathjax_ignore">{escape(text)}</div>'


def button(text: str, act: Act, step: Callable[[], Any], **traits: Any) -> widgets.Button:
    made = widgets.Button(description=text, layout={"width": "auto"}, **traits)
    made.on_click(lambda _: act(step))
    return made


class Tab(widgets.VBox):
    title = ""

    def __init__(self, exploration: Exploration, act: Act):
        super().__init__()
        self.exploration, self.act = exploration, act

    def on_change(self, widget: Any, step: Callable[[Any], Any]) -> None:
        widget.observe(lambda change: self.act(lambda: step(change.new)), "value")

    def show(self) -> None:
        raise NotImplementedError

    def details(self) -> str:
        """What stands below the pictures while this tab is open."""
        return displays.clusters(self.exploration.study.view)


class PickTab(Tab):
    title = "Pick"

    def __init__(self, exploration: Exploration, act: Act):
        super().__init__(exploration, act)
        self.candidates = with_class(widgets.Select(rows=22, layout={"width": "auto"}), "candidates")
        self.on_change(self.candidates, exploration.pick)
        self.children = [
            widgets.HTML(
                note("★ The finalists, which really differ. Then all others, best first; ✗ is not eligible.")
            ),
            self.candidates,
        ]

    def show(self) -> None:
        view = self.exploration.study.view
        if (lines := tuple(displays.candidate_lines(view))) != self.candidates.options:
            self.candidates.options = lines
        self.candidates.value = view.chosen.name if view.chosen and not view.steps else None


class WeighTab(Tab):
    title = "Weigh"

    def __init__(self, exploration: Exploration, act: Act):
        super().__init__(exploration, act)
        self.aim = widgets.Dropdown(description="Aim", layout={"width": "auto"})
        self.on_change(self.aim, exploration.aim)
        self.purpose = widgets.HTML()
        self.sliders: dict[str, widgets.FloatSlider] = {}
        keys = [key for key in PROFILE if key != _SLOW_INDEX or key in self._weights]
        rows = [self.aim, self.purpose]
        for aspect, indexes in groupby(keys, lambda key: INDEXES[key].aim):
            rows += [widgets.HTML(f'<div class="cr-aspect">{aspect}</div>'), *map(self._slider, indexes)]
        self.children = rows
        self._rankings = [exploration.study.view] * 2  # the one before, and the present one

    @property
    def _weights(self) -> dict[str, float]:
        return self.exploration.study.view.choice.aim.weights

    def _slider(self, key: str) -> widgets.FloatSlider:
        index = INDEXES[key]
        slider = self.sliders[key] = widgets.FloatSlider(
            max=max(_MOST_WEIGHT, self._weights.get(key, 0)),
            step=0.05,
            continuous_update=False,
            description=index.name,
            tooltip=index.reading,
            layout={"width": "auto"},
        )
        self.on_change(slider, lambda weight: self.exploration.weigh(self._weights | {key: weight}))
        return slider

    def show(self) -> None:
        view = self.exploration.study.view
        aim = view.choice.aim
        self.aim.options = list(dict.fromkeys([*AIMS, aim.key]))
        self.aim.value = aim.key
        hint = "" if aim.weights else " Move a slider to rank by the indexes instead."
        self.purpose.value = note(f"{aim.purpose[0].upper()}{aim.purpose[1:]}.{hint}")
        for key, slider in self.sliders.items():
            slider.value = aim.weights.get(key, 0)
            slider.style.handle_color = ACCENT if slider.value else None
        if aim != self._rankings[1].choice.aim:
            self._rankings = [self._rankings[1], view]

    def details(self) -> str:
        return displays.ranking(self.exploration.study.view, self._rankings[0])


class LabelTab(Tab):
    title = "Label"

    def __init__(self, exploration: Exploration, act: Act):
        super().__init__(exploration, act)
        self.progress, self.card = widgets.HTML(), with_class(widgets.HTML(), "case")
        self.answers = with_class(widgets.HBox(), "buttons")
        self.new = widgets.Text(
            placeholder="Name a group, then Enter", continuous_update=False, layout={"width": "auto"}
        )
        self.on_change(self.new, lambda group: exploration.label(exploration.next_case(), group))
        self.follow = button(
            "Follow my labels again", act, exploration.follow_answers, button_style="primary"
        )
        self.children = [self.progress, self.follow, self.new, self.answers, self.card]

    def show(self) -> None:
        exploration = self.exploration
        counts = exploration.groups
        is_set_aside = exploration.answers and len(counts) > 1 and not exploration.follows_answers
        self.follow.layout.display = None if is_set_aside else "none"
        self.new.value, case = "", exploration.next_case()
        self.new.disabled = case is None
        sentences = [
            f"{counted(counts.total(), 'case')} labelled." if counts else "",
            "No case is left to ask for." if case is None else "Which group is the case below in?",
            "The clusters follow once you have named two groups." if len(counts) < 2 else "",
        ]
        self.progress.value = note(" ".join(sentences))
        if case is None:
            self.card.value, self.answers.children = "", []
            return
        self.card.value = displays.case_card(exploration.study.view, exploration.cases, case)
        # New buttons for each case, so that a late or double click cannot answer for one that was not seen.
        self.answers.children = [
            *(
                button(f"{name} ({n})", self.act, partial(exploration.label, case, name))
                for name, n in counts.items()
            ),
            with_class(button("Skip", self.act, partial(exploration.skip, case)), "skip"),
        ]


class ClusterRow(widgets.HBox):
    def __init__(self, tab: "EditTab"):
        self.cluster = ""
        self.tick = widgets.Checkbox(indent=False, tooltip="Merge this cluster", layout={"width": "auto"})
        self.mark, self.share = widgets.HTML(), with_class(widgets.HTML(), "share")
        self.name = widgets.Text(continuous_update=False, tooltip="Type a name, then Enter")
        tab.on_change(self.name, lambda name: tab.exploration.name(self.cluster, name))
        self.split = button(
            "Split", tab.act, lambda: tab.exploration.split(self.cluster, tab.parts.value or None)
        )
        super().__init__([self.tick, self.mark, self.name, self.share, self.split])
        with_class(self, "row", "cluster")

    def show(self, cluster: str, style: int, share: float) -> None:
        self.tick.value &= cluster == self.cluster
        self.cluster = self.name.value = cluster
        self.mark.value = f'<span style="color: {colour(style)}">{glyph(style)}</span>'
        self.share.value = note(percent(share))


class EditTab(Tab):
    title = "Edit"

    def __init__(self, exploration: Exploration, act: Act):
        super().__init__(exploration, act)
        self._made: list[ClusterRow] = []  # kept, so that a field that is being typed in stays
        self.rows = widgets.VBox()
        self.merge = button("Merge the ticked clusters", act, self._merge, button_style="primary")
        ks = [("as the data suggests", 0), *((f"into {k} parts", k) for k in USUAL_KS)]
        self.parts = widgets.Dropdown(options=ks, description="Split", layout={"width": "auto"})
        self.children = [
            widgets.HTML(note("Type over a name to change it. The other clusters stay as they are.")),
            self.rows,
            with_class(widgets.HBox([self.merge]), "buttons"),
            self.parts,
        ]

    def _merge(self) -> None:
        self.exploration.merge(row.cluster for row in self.rows.children if row.tick.value)
        for row in self._made:
            row.tick.value = False

    def show(self) -> None:
        view = self.exploration.study.view
        names = view.featured.cluster_names if view.chosen else ()
        self._made += [ClusterRow(self) for _ in names[len(self._made) :]]
        for row, *cluster in zip(
            self._made, names, view.styles[view.featured.name], view.clusters.shares, strict=False
        ):
            row.show(*cluster)
        self.rows.children = self._made[: len(names)]


TABS = [PickTab, WeighTab, LabelTab, EditTab]
