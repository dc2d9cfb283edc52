"""A sentence model in ONNX form, from the Hugging Face hub or a folder, run on this machine."""

import hashlib
import json
import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

import numpy as np

from clusterreport.catalog.limits import TEXT_MODEL
from clusterreport.columns.cache_folder import cache_folder
from clusterreport.errors import InputError
from clusterreport.files import hash_file

_NETWORK, _TOKENIZER, _POOLING = "onnx/model.onnx", "tokenizer.json", "1_Pooling/config.json"
_LIBRARIES = ("onnxruntime", "tokenizers", "huggingface_hub", "platformdirs")
_WINDOW, _MOST_WINDOWS = 126, 8  # in tokens. Sentence models are trained on about 128, two of them marks.


@dataclass(frozen=True)
class ModelFiles:
    name: str  # on the hub, or ./ and the folder's name
    revision: str  # the hub's commit, or the checksum of the folder's files
    folder: Path


def find_model(name: str, revision: str = "") -> ModelFiles:
    """A name may end in @REVISION. Only a model that is not on this machine is downloaded."""
    if not all(map(find_spec, _LIBRARIES)):
        raise InputError(
            "Texts are clustered by a sentence model, which needs the extra 'text'. "
            "Install it with: pip install 'clusterreport[text]'"
        )
    if pinned := re.fullmatch(r"(.+)@([^/\\]+)", name):
        name, revision = pinned[1], revision or pinned[2]
    folder = Path(name).expanduser().absolute()
    if not folder.is_dir() and _last_place(revision).is_file():
        folder = Path(_last_place(revision).read_text("utf-8"))
    if folder.is_dir():
        return _in_folder(folder, revision)
    if name.startswith((".", "~")) or Path(name).is_absolute():
        raise InputError(
            f"The folder '{name}' with the sentence model is not here. Check its path, or copy it there."
        )
    return _on_hub(name, revision)


def _last_place(revision: str) -> Path:
    """A bundle holds no path, so this file remembers where on this machine a model's folder was."""
    return cache_folder() / f"{hashlib.sha256(revision.encode()).hexdigest()}.path"


def _in_folder(folder: Path, revision: str) -> ModelFiles:
    _check_files(folder, str(folder))
    files = [folder / name for name in (_NETWORK, _TOKENIZER, _POOLING) if (folder / name).is_file()]
    checksums = "".join(_checksum(file, file.stat().st_mtime_ns) for file in files)
    found = hashlib.sha256(checksums.encode()).hexdigest()[:40]
    if revision and found != revision:
        raise InputError(
            f"The sentence model in '{folder}' has changed since the clusters were made. "
            "Restore it, or make the report again."
        )
    with NamedTemporaryFile("w", encoding="utf-8", dir=cache_folder(), delete=False) as note:
        note.write(str(folder))
    with suppress(PermissionError):  # on Windows, while another run reads it
        os.replace(note.name, _last_place(found))
    return ModelFiles(f"./{folder.name}", found, folder)


@cache
def _checksum(file: Path, modified: int) -> str:
    return hash_file(file)


@cache
def _on_hub(name: str, revision: str) -> ModelFiles:
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    wanted = revision or None
    try:
        is_here = isinstance(try_to_load_from_cache(name, _NETWORK, revision=wanted), str)
        files = [_NETWORK, _TOKENIZER, _POOLING]
        folder = Path(
            snapshot_download(name, revision=wanted, allow_patterns=files, local_files_only=is_here)
        )
    except Exception as error:  # the client's errors have no common base
        raise InputError(
            f"The sentence model '{name}' could not be downloaded from huggingface.co "
            f"({type(error).__name__}). Check the name and the connection. Or copy {_NETWORK} and "
            f"{_TOKENIZER} of the model into a folder, and give that to --text-model."
        ) from None
    _check_files(folder, name)
    return ModelFiles(name, folder.name, folder)


def _check_files(folder: Path, name: str) -> None:
    for file in (_NETWORK, _TOKENIZER):
        if not (folder / file).is_file():
            raise InputError(
                f"The sentence model '{name}' has no {file}. Give --text-model one in ONNX form, "
                f"such as {TEXT_MODEL}."
            )


def _plain_encoder(file: Path) -> Callable[..., Any]:
    """It neither pads nor cuts a text, and takes "[SEP]" in one for ordinary letters."""
    from tokenizers import Tokenizer

    tokenizer: Any = Tokenizer.from_file(str(file))
    if hasattr(tokenizer, "compile"):  # from version 1.0
        return partial(tokenizer.compile().encode, encode_special_tokens=True, padding=None, truncation=None)
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True
    return tokenizer.encode


class SentenceModel:
    """Each text runs alone and unpadded, so no other text can change a digit of its embedding."""

    def __init__(self, files: ModelFiles) -> None:
        import onnxruntime

        settings = onnxruntime.SessionOptions()
        settings.intra_op_num_threads = 1
        try:
            self._network = onnxruntime.InferenceSession(
                files.folder / _NETWORK, settings, providers=["CPUExecutionProvider"]
            )
            self._encode = _plain_encoder(files.folder / _TOKENIZER)
            pooling = files.folder / _POOLING
            self._takes_first = (
                pooling.is_file() and json.loads(pooling.read_bytes())["pooling_mode_cls_token"]
            )
            self._inputs = [each.name for each in self._network.get_inputs()]
            self.width = len(self.embed("a"))
        except Exception as error:  # nor have those of the runtime and the tokenizer
            raise InputError(
                f"'{files.name}' does not run as a sentence model ({type(error).__name__}). Get it again, "
                f"or give --text-model another, such as {TEXT_MODEL}."
            ) from None

    def embed(self, text: str) -> np.ndarray:
        """Of length 1. A long text is the mean of its first windows."""
        marked, tokens = self._tokens(text, marks=True), self._tokens(text, marks=False)
        start = next(at for at in range(len(marked) + 1) if marked[at : at + len(tokens)] == tokens)
        before, after = marked[:start], marked[start + len(tokens) :]
        tokens = tokens[: _WINDOW * _MOST_WINDOWS]
        windows = np.array_split(np.array(tokens, dtype=int), max(1, -(-len(tokens) // _WINDOW)))
        total = np.sum([self._pooled([*before, *window, *after]) for window in windows], axis=0)
        return (total / np.linalg.norm(total)).astype(np.float32)

    def _tokens(self, text: str, *, marks: bool) -> list[int]:
        """`marks` are the tokens with which the model expects a text to start and end."""
        return list(self._encode(text, add_special_tokens=marks).ids)

    def _pooled(self, tokens: list[int]) -> Any:
        ids = np.array([tokens], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states = self._network.run(None, {name: inputs[name] for name in self._inputs})[0][0]
        pooled = states[0] if self._takes_first else np.atleast_2d(states).mean(axis=0)
        return pooled / np.linalg.norm(pooled)
