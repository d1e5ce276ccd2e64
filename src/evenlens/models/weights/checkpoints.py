"""From what the user calls a model to its files and its identity, without importing any model library."""

import re
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from safetensors import SafetensorError

from evenlens.data.text import read_json
from evenlens.errors import InputError
from evenlens.models.cache.digests import files_digest, weights_digest
from evenlens.models.cache.store import key_of
from evenlens.models.quiet import as_input_error
from evenlens.models.weights import hub

Family = Literal["clip", "siglip", "siglip2", "open_clip", "lora"]

_TRANSFORMERS_WEIGHTS = ("model.safetensors", "pytorch_model.bin")
_OTHER_WEIGHTS = {
    "open_clip": ("open_clip_model.safetensors", "open_clip_pytorch_model.safetensors", "open_clip_pytorch_model.bin"),
    "lora": ("adapter_model.safetensors", "adapter_model.bin"),
}
_PREPROCESSING = ("preprocessor_config.json", "processor_config.json")
VOCABULARIES = ("tokenizer.json", "spiece.model", "tokenizer.model", "vocab.json")


@dataclass(frozen=True)
class Checkpoint:
    """An encoder's files, which `name` finds again. open_clip's built-in models have an `architecture` and a `tag`."""

    name: str
    family: Family
    folder: Path
    weights: tuple[Path, ...]
    commit: str | None = None
    architecture: str | None = None
    tag: str | None = None
    adapter: "Checkpoint | None" = None

    @cached_property
    def revision(self) -> str:
        """The hub's commit, if any, and a hash that is the same for the same weights wherever they lie."""
        try:
            digest = weights_digest(self.weights + (self.adapter.weights if self.adapter else ()))
        except (SafetensorError, OSError) as error:
            raise InputError(
                f"Can't load the model {self.name}: its weights in {self.folder} can't be read ({error}). "
                "Copy or download them again."
            ) from error
        return f"{self.commit}+weights.{digest[:16]}" if self.commit else digest[:16]

    @cached_property
    def key(self) -> str:
        """A hash of everything that decides the vectors: weights, configuration, tokenizer and preprocessing."""
        editable = not (self.commit or self.architecture)
        files = [path for path in self.folder.iterdir() if editable and path.suffix in {".json", ".txt", ".model"}]
        adapter = self.adapter.key if self.adapter else None
        return key_of(repr((self.revision, self.family, files_digest(files), self.architecture, adapter))).hex()[:32]


def loading(checkpoint: Checkpoint) -> AbstractContextManager[None]:
    """Inside, any failure to read the model's files is bad input that names the model."""
    cure = f"Check that the files in {checkpoint.folder} are whole and belong together."
    return as_input_error(lambda reason: InputError(f"Can't load the model {checkpoint.name}: {reason}. {cure}"))


def weights_hash(revision: str | None) -> str | None:
    """The part of a `Checkpoint.revision` that stands for the weights alone."""
    match = re.fullmatch(r"(?:\w+\+weights\.)?([0-9a-f]{16})", revision or "")
    return match[1] if match else None


def in_folder(folder: Path, name: str, prefer_open_clip: bool = False) -> Checkpoint:
    """The model in this folder, or an error that says what is missing."""
    folder = folder / _module_folder(folder, name)
    family = _family(folder, name, prefer_open_clip)
    choices = _weight_files(folder, family)
    weights = next((files for files in choices if all((folder / file).is_file() for file in files)), None)
    if weights is None:
        raise _lacks(name, folder, "weights", choices[0][0])
    if family not in _OTHER_WEIGHTS:
        for what, files in (("image preprocessing", _PREPROCESSING), ("tokenizer", VOCABULARIES)):
            if not any((folder / file).is_file() for file in files):
                raise _lacks(name, folder, what, files[0])
    return Checkpoint(name, family, folder, tuple(folder / file for file in weights))


def on_hub(name: str, prefer_open_clip: bool = False) -> Checkpoint:
    """The model `owner/name` or `owner/name@revision`, downloaded unless it is all here."""
    repo, _, asked = name.partition("@")
    folder = hub.local_snapshot(repo, asked or None)
    if folder is None or not _complete(folder, prefer_open_clip):
        folder = hub.download_settings(repo, asked or None)
        if module := _module_folder(folder, name):
            hub.download_settings(repo, folder.name, module)
        choices = _weight_files(folder / module, _family(folder / module, name, prefer_open_clip))
        hub.download_first(repo, folder.name, [[Path(module, file).as_posix() for file in some] for some in choices])
    return replace(in_folder(folder, name, prefer_open_clip), commit=folder.name)


def _complete(folder: Path, prefer_open_clip: bool) -> bool:
    try:
        return in_folder(folder, "", prefer_open_clip).family == "open_clip" or not prefer_open_clip
    except InputError:
        return False


def _module_folder(folder: Path, name: str) -> str:
    """The subfolder in which sentence-transformers saved the model, such as 0_CLIPModel. Empty for none."""
    listed = read_json(folder / "modules.json") if (folder / "modules.json").is_file() else []
    modules = [module for module in listed if isinstance(module, dict)] if isinstance(listed, list) else []
    kinds = [str(module.get("type")).rpartition(".")[2] for module in modules]
    if further := [kind for kind in kinds[1:] if kind != "Normalize"]:
        raise InputError(
            f"Can't load the model {name}: its {further[0]} module of sentence-transformers would be left out of its "
            "vectors. In Python, pass an encoder that calls its encode method."
        )
    return Path(str(modules[0].get("path", ""))).name if modules else ""


def _family(folder: Path, name: str, prefer_open_clip: bool) -> Family:
    kind = read_settings(folder / "config.json").get("model_type")
    for_open_clip = (folder / "open_clip_config.json").is_file()
    if kind in ("clip", "siglip", "siglip2") and not (for_open_clip and prefer_open_clip):
        return kind
    if for_open_clip:
        return "open_clip"
    if (folder / "adapter_config.json").is_file():
        return "lora"
    if kind is None:
        raise _lacks(name, folder, "model configuration", "config.json or open_clip_config.json")
    raise InputError(
        f"Can't load the model {name}: it is a {kind!r} model, not an image-text encoder that evenlens knows. "
        "Give --model a CLIP, SigLIP or open_clip model, or in Python pass an encoder of your own."
    )


def _weight_files(folder: Path, family: Family) -> list[list[str]]:
    """The sets of files that could be the weights, in the order that the model's library prefers them."""
    if family in _OTHER_WEIGHTS:
        return [[file] for file in _OTHER_WEIGHTS[family]]
    choices: list[list[str]] = []
    for file in _TRANSFORMERS_WEIGHTS:
        shards = read_settings(folder / f"{file}.index.json").get("weight_map")
        choices += [[file], sorted(set(shards.values()))] if shards else [[file]]
    return choices


def read_settings(path: Path) -> dict[str, Any]:
    """One of a model's JSON files, or nothing if it has none."""
    settings = read_json(path) if path.is_file() else {}
    return settings if isinstance(settings, dict) else {}


def _lacks(name: str, folder: Path, what: str, file: str) -> InputError:
    place = "the folder" if Path(name) == folder else folder
    return InputError(
        f"Can't load the model {name}: {place} has no {what} ({file}). "
        "Give --model a hub name, or a folder where save_pretrained saved both the model and its processor."
    )
