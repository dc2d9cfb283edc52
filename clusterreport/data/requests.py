"""What the options ask of a table's columns, with names resolved and contradictions refused."""

from collections.abc import Sequence

from clusterreport.data.names import SAS_CLUSTER, find, matching
from clusterreport.errors import InputError
from clusterreport.options import Options


class Requests:
    """`roles` maps a column to its role and the flag that gave it. `joined` came from --labels-file."""

    def __init__(self, columns: Sequence[str], options: Options, joined: Sequence[str] = ()) -> None:
        self.roles: dict[str, tuple[str, str]] = dict.fromkeys(joined, ("labels", "--labels-file"))
        self.reasons = dict.fromkeys(joined, "From the labels file")
        given = {
            "id": [options.id] if options.id else [],
            "target": [options.target] if options.target else [],
            "truth": options.truth,
            "labels": options.labels,
        }
        for role, patterns in given.items():
            names = matching(patterns, columns)
            if role in ("id", "target") and len(names) > 1:
                raise InputError(f"--{role} takes one column, but '{patterns[0]}' matches {len(names)}.")
            for name in names:
                if name in joined:
                    del self.roles[name], self.reasons[name]
                self._give(name, role, f"--{role}")
        exactly = {find(name, columns) for name in options.ignore}
        for name in matching(options.ignore, columns):
            if name in exactly or name not in self.roles:
                self._give(name, "ignored", "--ignore")

        self.numeric = set(matching(options.numeric, columns)) - self.with_role("ignored", "id")
        self.categorical = set(matching(options.categorical, columns))
        for name in sorted(self.numeric & self.categorical):
            raise InputError(f"'{name}' is named in both --numeric and --categorical. Keep one of them.")
        self._used = set(matching(options.use, columns))
        # A column that is named outright is a feature even if it looks unsuitable; a glob only narrows.
        self.insisted = self.numeric | self.categorical | {find(name, columns) for name in options.use}

        sas = find(SAS_CLUSTER, columns)
        if sas and sas not in self.insisted and sas not in self.roles:
            self.roles[sas] = ("labels", "--ignore")
            self.reasons[sas] = "A clustering made by SAS"

    def _give(self, name: str, role: str, flag: str) -> None:
        if name in self.roles:
            raise InputError(f"'{name}' is named in both {self.roles[name][1]} and {flag}. Keep one of them.")
        self.roles[name] = (role, flag)

    def with_role(self, *roles: str) -> set[str]:
        return {name for name, (role, _) in self.roles.items() if role in roles}

    def uses(self, name: str) -> bool:
        return not self._used or name in self._used
