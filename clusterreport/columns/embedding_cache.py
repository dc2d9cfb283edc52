"""The embeddings of many texts, each computed once and kept in the user's cache folder."""

import hashlib
import os
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import lru_cache
from pathlib import Path

import numpy as np

from clusterreport.columns.cache_folder import cache_folder
from clusterreport.columns.sentence_model import ModelFiles, SentenceModel
from clusterreport.progress import stage

_TEXTS_PER_STEP = 500  # after which progress is shown and the work is saved
_FEWEST_ANNOUNCED = 100
_SCHEMA = "CREATE TABLE IF NOT EXISTS embeddings (checksum BLOB PRIMARY KEY, vector BLOB)"

_loaded = lru_cache(maxsize=1)(SentenceModel)


def embed(texts: list[str], files: ModelFiles, jobs: int | None = None) -> np.ndarray:
    """A row for each of these different texts."""
    checksums = {text: hashlib.sha256(text.encode(errors="replace")).digest() for text in texts}
    with closing(_open_cache(files.revision)) as store:
        query = "SELECT vector FROM embeddings WHERE checksum = ?"
        stored = {text: store.execute(query, [checksums[text]]).fetchone() for text in texts}
        found = {text: np.frombuffer(row[0], np.float32) for text, row in stored.items() if row}
        new = [text for text in texts if text not in found]
        for start in range(0, len(new), _TEXTS_PER_STEP):
            if len(new) >= _FEWEST_ANNOUNCED:
                stage(f"Embedding {len(new):,} texts" + (f", {start / len(new):.0%}" if start else ""))
            step = new[start : start + _TEXTS_PER_STEP]
            with ThreadPoolExecutor(jobs or os.cpu_count()) as threads:
                found.update(zip(step, threads.map(_loaded(files).embed, step), strict=True))
            rows = [(checksums[text], found[text].tobytes()) for text in step]
            with suppress(sqlite3.OperationalError), store:  # a full or busy cache only costs time
                store.executemany("INSERT OR IGNORE INTO embeddings VALUES (?, ?)", rows)
    if not texts:
        return np.empty((0, _loaded(files).width), np.float32)
    return np.array([found[text] for text in texts])


def _open_cache(revision: str) -> sqlite3.Connection:
    """One file for each model. If it is damaged, nothing is kept."""
    try:
        return _connect(cache_folder() / f"{revision}.sqlite")
    except sqlite3.Error:
        return _connect(":memory:")


def _connect(path: Path | str) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=60)
    connection.execute(_SCHEMA)
    return connection
