"""What the texts of each cluster are about: their telling words and phrases, and typical texts."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import rel_entr

from clusterreport.disclosure.control import Disclosure
from clusterreport.values.labeling import Labeling, encode_classes

_ADDRESS = re.compile(r"\S+@\S+|https?://\S+|www\.\S+")
_BREAK = re.compile(r"[.,;:!?](?:\s|$)|[()\[\]\"“”|/]| [-–—] |\b\d[\d.,]*\b")
_WORD = re.compile(r"\w+(?:['.-]\w+)*(?:#|\+\+)?")
# scikit-learn's list has these, which can be a topic, and lacks the others.
_NO_STOP_WORDS = "amount bill call computer cry detail fire interest move name system"
_MORE_STOP_WORDS = (
    "does did doing just like got let need want tell know said says say use using way able hi hello hey "
    "thanks thank dear don dont didn doesn isn ll ve im"
)
_LONGEST_PHRASE, _MOST_WORDS, _CANDIDATES = 3, 8, 24
_LEAST_LIFT = 2
_LEAST_EVIDENCE = 5.4  # half of the G statistic that chance exceeds once in a thousand times
_RARE = 0.01  # among the other texts; to be rarer still earns a word little
_LEAST_NEARNESS, _MOST_EMBEDDED = 0.02, 5000
_USUAL_COMPANY = 0.75  # a phrase stands for its word if it has this share of the word's rows
_STEM = 5  # letters


class Keyword(NamedTuple):
    """The shares of a cluster's texts and of the other texts that have it, with marks as in a `Tally`."""

    text: str
    share: float
    others: float
    mark: str
    others_mark: str


def keywords(
    texts: Labeling,
    codes: np.ndarray,
    k: int,
    weights: np.ndarray | None,
    disclosure: Disclosure,
    embed: Callable[[Labeling], np.ndarray] | None = None,
) -> list[list[Keyword]]:
    """For each cluster, the most telling first. Each is in enough of the cluster's own rows to be shown.

    With `embed`, those that are nearer in meaning to the cluster's texts come earlier.
    """
    from sklearn.feature_extraction.text import CountVectorizer

    has_text = texts.codes >= 0
    used, places = np.unique(texts.codes[has_text], return_inverse=True)
    terms = [set(_terms(texts.names[code])) for code in used]
    if not any(terms):
        return [[] for _ in range(k)]
    vectorizer = CountVectorizer(analyzer=list)
    has_term = vectorizer.fit_transform(terms)[places]
    is_common = np.asarray(has_term.sum(axis=0)).ravel() >= max(2, disclosure.min_count)
    has_term, names = has_term[:, is_common].T.tocsr(), vectorizer.get_feature_names_out()[is_common]
    codes, weights = codes[has_text], np.ones(len(places)) if weights is None else weights[has_text]
    step = 1 + len(codes) // _MOST_EMBEDDED
    vectors = embed(texts.take(np.flatnonzero(has_text)[::step])) if embed else None
    found = []
    for code in range(k):
        sides = np.column_stack([codes == code, codes != code]).astype(float)
        weighted = sides * weights[:, None]
        rows, masses = _Counts(has_term @ sides, sides.sum(0)), _Counts(has_term @ weighted, weighted.sum(0))
        scores = _scores(rows, masses, disclosure) if rows.totals.all() else pd.Series()
        if embed and vectors is not None and len(scores) and (inside := codes[::step] == code).any():
            direction = vectors[inside].mean(axis=0) - vectors.mean(axis=0)
            nearness = embed(encode_classes(names[scores.index])) @ direction / np.linalg.norm(direction)
            scores *= nearness.clip(min=_LEAST_NEARNESS)
        ranked = scores.sort_values(ascending=False, kind="stable").index.tolist()
        chosen = _without_repeats(ranked, names, masses.by_term[:, 0])
        found.append([_keyword(names[term], rows.of(term), masses.of(term), disclosure) for term in chosen])
    return found


class _Counts(NamedTuple):
    """Inside one cluster and outside it."""

    by_term: np.ndarray
    totals: np.ndarray

    def of(self, term: int) -> np.ndarray:
        """With the term and without it."""
        return np.column_stack([self.by_term[term], self.totals - self.by_term[term]])


def _keyword(text: str, rows: np.ndarray, masses: np.ndarray, disclosure: Disclosure) -> Keyword:
    tally = disclosure.tally(rows.astype(int), masses)
    (share, others), (mark, others_mark) = tally.shown[:2, 0], tally.marks[:2, 0]
    return Keyword(text, float(share), float(others), str(mark), str(others_mark))


def _scores(rows: _Counts, masses: _Counts, disclosure: Disclosure) -> pd.Series:
    """The leading terms' parts in the Kullback-Leibler divergence of the cluster from the rest."""
    own, others = (masses.by_term / masses.totals).T
    scores = rel_entr(own, others + _RARE)
    overall = rows.by_term.sum(axis=1, keepdims=True) / rows.totals.sum()
    having, lacking = rows.by_term, rows.totals - rows.by_term
    evidence = rel_entr(having, overall * rows.totals) + rel_entr(lacking, (1 - overall) * rows.totals)
    is_telling = (own >= _LEAST_LIFT * others) & (evidence.sum(axis=1) >= _LEAST_EVIDENCE)
    is_telling &= having[:, 0] >= max(2, disclosure.min_count)
    return pd.Series(scores)[is_telling].nlargest(_CANDIDATES)


def _without_repeats(ranked: list[int], names: np.ndarray, own: np.ndarray) -> list[int]:
    """No two share a word. `own` is how much of the cluster has each term."""
    chosen: list[int] = []
    stems: set[str] = set()
    for term in ranked:
        fuller = [
            other
            for other in ranked
            if f" {names[term]} " in f" {names[other]} " and own[other] >= _USUAL_COMPANY * own[term]
        ]
        fresh = [other for other in fuller if not _stems(names[other]) & stems]
        if fresh and len(chosen) < _MOST_WORDS:
            chosen.append(max(fresh, key=lambda other: names[other].count(" ")))
            stems |= _stems(names[chosen[-1]])
    return chosen


def _stems(term: str) -> set[str]:
    """Rough ones, by which "refunds" repeats "refund"."""
    return {word.removesuffix("s")[:_STEM] for word in term.split() if not _is_stop_word(word)}


def _terms(text: str) -> Iterator[str]:
    """Its words and short phrases. None crosses a punctuation mark, or starts or ends with a stop word."""
    for clause in _BREAK.split(_ADDRESS.sub(". ", text.lower().replace("’", "'"))):
        words = [word.removesuffix("'s") for word in _WORD.findall(clause)]
        places = [place for place, word in enumerate(words) if not _is_stop_word(word)]
        for number, first in enumerate(places):
            for last in places[number : number + _LONGEST_PHRASE]:
                if last - first < _LONGEST_PHRASE:
                    yield " ".join(words[first : last + 1])


def _is_stop_word(word: str) -> bool:
    stem = word.partition("'")[0]
    return len(stem) < 2 or word.endswith("n't") or stem in _stop_words()


@cache
def _stop_words() -> frozenset[str]:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return ENGLISH_STOP_WORDS.difference(_NO_STOP_WORDS.split()).union(_MORE_STOP_WORDS.split())


def typical_texts(texts: Labeling, points: np.ndarray, count: int) -> list[str]:
    """Of one cluster's rows, the different texts that lie nearest to their mean."""
    nearest = texts.codes[np.argsort(np.square(points - points.mean(axis=0)).sum(axis=1), kind="stable")]
    return [texts.names[code] for code in list(dict.fromkeys(nearest))[:count]]
