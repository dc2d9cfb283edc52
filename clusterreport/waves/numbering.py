"""A candidate whose clusters have the order, numbers and styles of the earlier ones that they match."""

from dataclasses import replace
from itertools import count

import numpy as np

from clusterreport.catalog.limits import COLOURS
from clusterreport.methods.pool import Candidate, Pool
from clusterreport.values.labeling import NOISE
from clusterreport.waves.earlier import Earlier
from clusterreport.waves.summary import Wave


def renumbered_pool(pool: Pool, earlier: Earlier) -> Pool:
    """Known classes stay as they are, and the user's own labels keep their names."""
    candidates = {
        name: each if each.kind == "truth" else renumbered(each, earlier, each.k * (each.kind == "user"))
        for name, each in pool.candidates.items()
    }
    return replace(pool, candidates=candidates)


def renumbered(candidate: Candidate, earlier: Earlier, given: int = 0) -> Candidate:
    """Clusters without a match come last. The first `given` were named by the analyst, and keep that name."""
    matches, wave = earlier.lineage(candidate).matches, earlier.wave
    was = {now: wave.clusters[then] for then, now in sorted(matches.items())}
    order = np.array([*was, *(code for code in range(candidate.k) if code not in was)])
    own = candidate.cluster_names[:given]
    numbers = (str(number) for number in count(wave.highest_number + 1) if str(number) not in own)
    names = []
    for code in order:
        if code < given:
            names.append(own[code])
        else:
            names.append(was[code].number if code in was and was[code].number not in own else next(numbers))
    recode = np.append(np.argsort(order), NOISE).astype(np.int16)
    return replace(
        candidate,
        labels=recode[candidate.labels],
        all_labels=None if candidate.all_labels is None else recode[candidate.all_labels],
        cluster_names=tuple(names),
        rule=candidate.rule.renumbered(order),
        own_styles=(*(label.style for label in was.values()), *unused_styles(wave, candidate.k - len(was))),
    )


def unused_styles(wave: Wave, wanted: int, above: int = 0) -> list[int]:
    """Styles that no wave has used. While any colour is free, they have none of this wave's."""
    colours, found = {label.style % COLOURS for label in wave.clusters}, []
    styles = count(max(wave.highest_style, above) + 1)
    for _ in range(wanted):
        found.append(
            next(style for style in styles if style % COLOURS not in colours or len(colours) == COLOURS)
        )
        colours.add(found[-1] % COLOURS)
    return found


def inherited_names(candidate: Candidate, earlier: Earlier) -> dict[str, str]:
    """By the candidate's own numbers, the names that their matches had."""
    names = {}
    for then, now in earlier.lineage(candidate).matches.items():
        label, own = earlier.wave.clusters[then], candidate.cluster_names[now]
        is_unnamed = own.isdecimal() or own == label.number
        has_name = label.name != label.number or not label.name.isdecimal()
        if is_unnamed and has_name and label.name not in candidate.cluster_names:
            names[own] = label.name
    return names
