"""The panel's state and its steps, without any widget. Each step is a call of the public interface."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, Generic, Protocol, TypeVar

import pandas as pd

from clusterreport.errors import InputError
from clusterreport.study_view import StudyView

ASKED_AT_ONCE = 5  # few, so that the analyst may stop at any time


class Steerable(Protocol):
    """A `Study`, which lies in a later layer."""

    @property
    def view(self) -> StudyView: ...

    @property
    def cases(self) -> pd.DataFrame: ...

    @property
    def known(self) -> pd.DataFrame | None: ...

    def to_label(self, n: int) -> pd.DataFrame: ...


Study = TypeVar("Study", bound=Steerable)


class Stage(IntEnum):
    """A new aim or clustering replaces the calls of its own and later stages. Edits add up."""

    AIM = 0
    CLUSTERING = 1
    EDIT = 2


@dataclass(frozen=True)
class Call(Generic[Study]):
    stage: Stage
    code: str  # such as "merge(2, 4)"
    result: Study


@dataclass(frozen=True)
class State(Generic[Study]):
    calls: tuple[Call[Study], ...] = ()
    answers: dict[Hashable, str] = field(default_factory=dict)  # by case; empty for one that was skipped


class Exploration(Generic[Study]):
    """A step that raises InputError changes nothing."""

    def __init__(self, start: Study):
        self.start, self.cases = start, start.cases
        self._earlier_groups = [] if start.known is None else start.known["group"].tolist()
        self._history: list[State[Study]] = [State()]
        self._asked: list[Hashable] = []

    @property
    def study(self) -> Study:
        return self._after(self._history[-1].calls)

    @property
    def code(self) -> str:
        """The lines that make `study`, as `mine`, from the one that was explored."""
        calls = enumerate(self._history[-1].calls)
        lines = [f"mine = {'mine' if place else 'study'}.{call.code}" for place, call in calls] or [
            "mine = study"
        ]
        imports = ["import pandas as pd", ""] if self.follows_answers and self._needs_series else []
        return "\n".join([*imports, *lines])

    @property
    def answers(self) -> dict[Hashable, str]:
        """Without the cases that were skipped."""
        return _given(self._history[-1].answers)

    @property
    def groups(self) -> Counter[str]:
        """The known cases of each, with those that the explored study had."""
        return Counter([*self._earlier_groups, *self.answers.values()])

    @property
    def follows_answers(self) -> bool:
        return any(call.code.startswith("choose(known=") for call in self._history[-1].calls)

    @property
    def edit_count(self) -> int:
        return sum(call.stage == Stage.EDIT for call in self._history[-1].calls)

    @property
    def can_undo(self) -> bool:
        return len(self._history) > 1

    def undo(self) -> None:
        if self.can_undo:
            self._history.pop()

    def reset(self) -> None:
        """Back to the start. This too can be undone."""
        self._history.append(State())

    def aim(self, key: str) -> None:
        self._call(Stage.AIM, "choose", aim=key)

    def weigh(self, weights: Mapping[str, float]) -> None:
        """Without any weight above 0, the default aim holds."""
        if given := {key: round(weight, 6) for key, weight in weights.items() if weight}:
            self._call(Stage.AIM, "choose", weights=given)
        else:
            self.aim("natural")

    def pick(self, name: str) -> None:
        self._call(Stage.CLUSTERING, "choose", name)

    def merge(self, clusters: Iterable[str]) -> None:
        if len(clusters := list(clusters)) < 2:
            raise InputError("Tick two or more clusters to merge them.")
        self._call(Stage.EDIT, "merge", *map(_as_typed, clusters))

    def split(self, cluster: str, k: int | None = None) -> None:
        self._call(Stage.EDIT, "split", _as_typed(cluster), **({} if k is None else {"k": k}))

    def name(self, cluster: str, name: str) -> None:
        self._call(Stage.EDIT, "choose", names={_as_typed(cluster): name})

    def next_case(self) -> Hashable | None:
        """The one to label now, on the index of `cases`; None if none is left."""
        seen = self._history[-1].answers
        if all(case in seen for case in self._asked):
            skipped = len(seen) - len(self.answers)
            further = self.study.to_label(ASKED_AT_ONCE + (skipped if self.follows_answers else len(seen)))
            if not self.cases.index.is_unique:
                raise InputError("The data's index repeats, so it names no case. Analyze its reset_index().")
            self._asked += [case for case in further.index.tolist() if case not in seen][:ASKED_AT_ONCE]
        return next((case for case in self._asked if case not in seen), None)

    def label(self, case: Hashable, group: str) -> None:
        """From the second group on, the clusters follow the answers."""
        if not (group := " ".join(group.split())):
            raise InputError("Type the name of this case's group, or skip it.")
        group = next((known for known in self.groups if known.casefold() == group.casefold()), group)
        self._answer(case, "" if group in ("?", "-") else group)

    def skip(self, case: Hashable) -> None:
        self._answer(case, "")

    def _answer(self, case: Hashable, group: str) -> None:
        calls, answers = self._history[-1].calls, self._history[-1].answers | {case: group}
        if _given(answers) == self.answers:
            self._history.append(State(calls, answers))
        elif _given(answers) and len({*self._earlier_groups, *_given(answers).values()}) > 1:
            self._follow(answers)
        else:
            self._history.append(
                State(self._before(Stage.CLUSTERING) if self.follows_answers else calls, answers)
            )

    def follow_answers(self) -> None:
        """Again, after another clustering was picked."""
        self._follow(self._history[-1].answers)

    def _follow(self, answers: dict[Hashable, str]) -> None:
        given = _given(answers)
        text = repr(given)
        if self._needs_series:
            places = self.cases.index.get_indexer(pd.Index(list(given))).tolist()
            text = f"pd.Series({list(given.values())}, study.cases.index[{places}])"
        self._apply(Stage.CLUSTERING, "choose", (), {"known": given}, f"known={text}", answers)

    @property
    def _needs_series(self) -> bool:
        """Whether the cases go by something that has no plain literal, such as a time."""
        return self.cases.index.inferred_type not in ("integer", "string")

    def _call(self, stage: Stage, method: str, *arguments: Any, **keywords: Any) -> None:
        text = ", ".join([*map(repr, arguments), *(f"{key}={value!r}" for key, value in keywords.items())])
        self._apply(stage, method, arguments, keywords, text, self._history[-1].answers)

    def _apply(
        self, stage: Stage, method: str, arguments: tuple, keywords: dict, text: str, answers: dict
    ) -> None:
        kept = self._before(stage)
        result = getattr(self._after(kept), method)(*arguments, **keywords)
        self._history.append(State((*kept, Call(stage, f"{method}({text})", result)), answers))

    def _before(self, stage: Stage) -> tuple[Call[Study], ...]:
        return tuple(call for call in self._history[-1].calls if stage == Stage.EDIT or call.stage < stage)

    def _after(self, calls: tuple[Call[Study], ...]) -> Study:
        return calls[-1].result if calls else self.start


def _given(answers: dict[Hashable, str]) -> dict[Hashable, str]:
    return {case: group for case, group in answers.items() if group}


def _as_typed(cluster: str) -> int | str:
    """A cluster's number as a number, as one would type it."""
    return int(cluster) if cluster.isascii() and cluster.isdecimal() and cluster[0] != "0" else cluster
