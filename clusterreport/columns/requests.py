"""What the options ask of a table's columns, with names resolved and contradictions refused."""

from collections.abc import Iterable, Sequence

from clusterreport.errors import InputError
from clusterreport.options import Options
from clusterreport.values.names import SAS_CLUSTER, by_column, find, matching


class Requests:
    """`roles` maps a column to its role and the flag that gave it. `joined` came from --labels-file."""

    def __init__(self, columns: Sequence[str], options: Options, joined: Sequence[str] = ()) -> None:
        self.roles: dict[str, tuple[str, str]] = dict.fromkeys(joined, ("labels", "--labels-file"))
        self.reasons = dict.fromkeys(joined, "From the labels file")
        given = {
            "id": [options.id] if options.id else [],
            "target": [options.target] if options.target else [],
            "weight": [options.row_weight] if options.row_weight else [],
            "known": [options.known] if options.known and not options.known_file else [],
            "truth": options.truth,
            "labels": options.labels,
        }
        for role, patterns in given.items():
            names, flag = matching(patterns, columns), "--row-weight" if role == "weight" else f"--{role}"
            if role in ("id", "target", "weight", "known") and len(names) > 1:
                raise InputError(f"{flag} takes one column, but '{patterns[0]}' matches {len(names)}.")
            for name in names:
                if name in joined:
                    del self.roles[name], self.reasons[name]
                self._give(name, role, flag)
        for name in filter(None, dict.fromkeys(find(name, columns) for name in options.describe or [])):
            if name in {find(used, columns) for used in options.use}:
                raise _named_twice(name, "--use", "--describe")
            self._give(name, "describe", "--describe")
        exactly = {find(name, columns) for name in options.ignore}
        for name in matching(options.ignore, columns):
            if name in exactly or name not in self.roles:
                self._give(name, "ignored", "--ignore")

        self.numeric = set(matching(options.numeric, columns)) - self.with_role("ignored", "id")
        self.categorical = set(matching(options.categorical, columns))
        if both := self.numeric & self.categorical:
            raise _named_twice(min(both), "--numeric", "--categorical")
        self.ordinal = {
            name: order for name, order in _orders(options, columns).items() if self._is_open(name)
        }
        if both := self.ordinal.keys() & (self.numeric | self.categorical):
            name = min(both)
            raise _named_twice(name, "--ordinal", "--numeric" if name in self.numeric else "--categorical")
        self._check_untyped(matching(options.cyclic, columns), "--cyclic", ("describe", "ignored"))
        self._check_untyped(texts := matching(options.text, columns), "--text", ())
        self._used = {*matching(options.use, columns), *(texts if options.use else [])}
        self._described = None if options.describe is None else set(matching(options.describe, columns))
        # A column that is named outright is a feature even if it looks unsuitable; a glob only narrows.
        self._named = {*(find(name, columns) for name in options.use), *texts}
        self.insisted = self.typed | self._named

        sas = find(SAS_CLUSTER, columns)
        if sas and sas not in self.insisted and sas not in self.roles:
            self.roles[sas] = ("labels", "--ignore")
            self.reasons[sas] = "A clustering made by SAS"

    @property
    def typed(self) -> set[str]:
        """The columns whose type an option gives."""
        return {*self.numeric, *self.categorical, *self.ordinal}

    def take_as_numbers(self, names: Iterable[str]) -> None:
        """As if --numeric named them, unless an option says otherwise."""
        numbers = set(names) - self.categorical - self.ordinal.keys() - self.with_role("ignored", "id")
        self.numeric |= numbers
        self.insisted |= numbers

    def _give(self, name: str, role: str, flag: str) -> None:
        if name in self.roles:
            raise _named_twice(name, self.roles[name][1], flag)
        self.roles[name] = (role, flag)

    def _check_untyped(self, names: list[str], own_flag: str, allowed_roles: Sequence[str]) -> None:
        typed = {"--numeric": self.numeric, "--categorical": self.categorical, "--ordinal": self.ordinal}
        for name in names:
            flags = [flag for flag, named in typed.items() if name in named]
            if name in self.roles and self.roles[name][0] not in allowed_roles:
                flags.append(self.roles[name][1])
            if flags:
                raise _named_twice(name, own_flag, flags[0])

    def _is_open(self, name: str) -> bool:
        return name not in self.roles or self.roles[name][0] == "describe"

    def with_role(self, *roles: str) -> set[str]:
        return {name for name, (role, _) in self.roles.items() if role in roles}

    def uses(self, name: str) -> bool:
        is_described = name in (self._described or ()) and name not in self._named
        return (not self._used or name in self._used) and not is_described

    def describes(self, name: str) -> bool:
        """Whether a column that is not used should describe the clusters, if it is an ordinary one."""
        return self._described is None or name in self._described

    def only_describes(self, name: str) -> bool:
        if name in self.roles:
            return self.roles[name][0] == "describe"
        return not self.uses(name) and self.describes(name)


def _named_twice(name: str, flag: str, other: str) -> InputError:
    return InputError(f"'{name}' is named in both {flag} and {other}. Keep one of them.")


def _orders(options: Options, columns: Sequence[str]) -> dict[str, list[str]]:
    """Each column in --ordinal with its order, which may be empty."""
    orders = options.ordinal if isinstance(options.ordinal, dict) else {name: [] for name in options.ordinal}
    return by_column(orders, columns)
