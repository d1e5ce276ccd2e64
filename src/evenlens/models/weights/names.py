"""The ways to name a model, the defaults, and when two records mean the same model."""

import os
import re
from dataclasses import replace
from pathlib import Path

from evenlens.data.vectors.stamps import ModelStamp
from evenlens.errors import InputError
from evenlens.files import StrPath
from evenlens.models.weights.checkpoints import Checkpoint, in_folder, on_hub, weights_hash
from evenlens.models.weights.open_clip_names import built_in

DEFAULT_MODELS = {"en": "google/siglip-base-patch16-224", "pt": "google/siglip2-base-patch16-224"}

# CAPIVARA + Opt. is published as an adapter alone. Its authors' OpenCLIP class names the model that it goes on.
_ADAPTER_BASES = {"hiaac-nlp/capivara-lora": "open_clip:xlm-roberta-base-ViT-B-32:laion5b_s13b_b90k"}
_HUB_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)?(@[\w./-]+)?")
_IMMICH_NAME = re.compile(r"(?:immich-app/)?(?P<architecture>[\w-]+?)__(?P<tag>[\w-]+)")
_OPEN_CLIP_NAME = re.compile(r"open[_-]clip:(?P<architecture>[^:/]*)[:/]?(?P<weights>.*)")


def default_model(lang: str) -> str:
    if lang not in DEFAULT_MODELS:
        raise InputError(f"There is no default model for --lang {lang}. Use {' or '.join(DEFAULT_MODELS)}.")
    return DEFAULT_MODELS[lang]


def find_model(model: StrPath) -> Checkpoint:
    """The checkpoint that a name or folder stands for, downloaded if need be."""
    name = os.fspath(model)
    if name.lower() in _ADAPTER_BASES and not Path(name).exists():
        return replace(_adapted(_ADAPTER_BASES[name.lower()], name), name=name)
    if "+" in name and not Path(name).expanduser().exists():
        base, _, adapter = name.rpartition("+")
        return _adapted(base, adapter)
    checkpoint = _find_one(name)
    if checkpoint.family == "lora":
        raise InputError(f"The model {name} is a LoRA adapter alone. Name the model it goes on too: MODEL+{name}.")
    return checkpoint


def same_model(a: ModelStamp, b: ModelStamp) -> bool:
    """Whether vectors of the two lie in one space: by their weights where both record them, otherwise by name."""
    weights = [weights_hash(stamp.revision) for stamp in (a, b)]
    if all(weights):
        return weights[0] == weights[1]
    revisions = [(stamp.revision or "").partition("+weights.")[0] for stamp in (a, b)]
    return _plain(a.name) == _plain(b.name) and (revisions[0] == revisions[1] or not all(revisions))


def _plain(name: str) -> str:
    return str(Path(name).resolve()) if Path(name).is_dir() else name.removeprefix("hf-hub:").partition("@")[0].lower()


def _adapted(base_name: str, adapter_name: str) -> Checkpoint:
    adapter, base = _find_one(adapter_name), _find_one(base_name)
    if base.family != "open_clip" or adapter.family != "lora":
        raise InputError(
            f"Can't load the model {base_name}+{adapter_name}: MODEL+ADAPTER takes an open_clip model "
            "and a LoRA adapter of its text tower, saved by PEFT."
        )
    return replace(base, name=f"{base.name}+{adapter.name}", adapter=adapter)


def _find_one(name: str) -> Checkpoint:
    path = Path(name.removeprefix("local-dir:")).expanduser()
    if name.strip() and path.is_dir():
        folder = path.resolve()
        prefix = "local-dir:" if name.startswith("local-dir:") else ""
        return in_folder(folder, f"{prefix}{folder}", prefer_open_clip=bool(prefix))
    if path.is_file():
        raise InputError(f"Can't load the model {name}: it is a file. Give --model the folder that holds the model.")
    if parts := _OPEN_CLIP_NAME.fullmatch(name):
        return built_in(parts["architecture"], parts["weights"])
    if parts := _IMMICH_NAME.fullmatch(name):
        architecture = re.sub(r"^XLM-Roberta-\w+", lambda tower: tower[0].lower(), parts["architecture"])
        raise InputError(
            f"Can't load the model {name}: that is immich's name for a model of open_clip. Install the 'open-clip' "
            f"extra, and write --model open_clip:{architecture}:{parts['tag']}"
        )
    repo = name.removeprefix("hf-hub:")
    if _HUB_NAME.fullmatch(repo):
        return replace(on_hub(repo, prefer_open_clip=repo != name), name=name)
    raise InputError(
        f"Can't load the model {name!r}: there is no such folder. Give --model a folder, a hub name such as "
        f"{DEFAULT_MODELS['en']}, or open_clip:ARCHITECTURE:TAG."
    )
