"""The files of a captioner, detector or CNN that the user named, and loading them with transformers."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from safetensors import SafetensorError

from evenlens.data.text import read_json
from evenlens.errors import InputError
from evenlens.files import StrPath
from evenlens.models.cache.digests import files_digest, weights_digest
from evenlens.models.cache.store import key_of
from evenlens.models.quiet import as_input_error, quiet_transformers
from evenlens.models.weights import hub

WEIGHTS = "model.safetensors"


class ModelFolder:
    """A folder, or a hub name that is downloaded unless it is all here. `cure` says what its `option` takes."""

    def __init__(self, model: StrPath, option: str, cure: str) -> None:
        self._cure = f"Give {option} {cure}."
        name = os.fspath(model)
        path = Path(name).expanduser()
        self.name = str(path.resolve()) if name.strip() and path.is_dir() else name
        if path.is_file():
            raise self.refusal("it is a file")
        try:
            self.path = Path(self.name) if name.strip() and path.is_dir() else _fetch(name)
        except InputError as error:
            raise InputError(str(error).replace("--model", option)) from error
        if not _is_whole(self.path):
            raise self.refusal(f"{self.path} lacks config.json or {WEIGHTS}")

    @cached_property
    def weights_hash(self) -> str:
        try:
            return weights_digest([self.path / file for file in _weight_files(self.path)])[:16]
        except (SafetensorError, OSError) as error:
            raise self.refusal(f"its weights can't be read ({error})") from error

    def key(self, *settings: object) -> str:
        """A name for cached outputs, which changes with the weights, their configuration and these settings."""
        files = [path for path in self.path.iterdir() if path.suffix in {".json", ".jinja"}]
        return key_of(repr((self.weights_hash, files_digest(files), settings))).hex()[:32]

    def refusal(self, reason: str) -> InputError:
        return InputError(f"Can't use the model {self.name}: {reason}. {self._cure}")

    @contextmanager
    def loading(self) -> Iterator[None]:
        with as_input_error(self.refusal), quiet_transformers():
            yield

    def model(self, auto_class: Any, precision: str) -> Any:
        """Load strictly: transformers fills weights that it does not find with random ones, and only logs it."""
        from transformers import AutoConfig

        config = self.part(AutoConfig)
        if type(config) not in auto_class._model_mapping:
            raise self.refusal(f"it is a {config.model_type!r} model")
        model, report = self.part(auto_class, dtype=precision, output_loading_info=True)
        if absent := report["missing_keys"]:
            raise self.refusal(f"{len(absent)} of its weights are missing, such as {min(absent)}")
        return model.eval().requires_grad_(False)

    def part(self, auto_class: Any, **options: object) -> Any:
        with self.loading():
            return auto_class.from_pretrained(self.path, local_files_only=True, trust_remote_code=False, **options)


def _fetch(name: str) -> Path:
    repo, _, revision = name.partition("@")
    folder = hub.local_snapshot(repo, revision or None)
    if folder is None or not _is_whole(folder):
        folder = hub.download_settings(repo, revision or None)
        hub.download_first(repo, folder.name, [_weight_files(folder)])
    return folder


def _weight_files(folder: Path) -> list[str]:
    index = folder / f"{WEIGHTS}.index.json"
    return sorted(set(read_json(index)["weight_map"].values())) if index.is_file() else [WEIGHTS]


def _is_whole(folder: Path) -> bool:
    return all((folder / file).is_file() for file in ("config.json", *_weight_files(folder)))
