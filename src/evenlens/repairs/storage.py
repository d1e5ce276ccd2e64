"""The repair file: arrays in safetensors, with a JSON description in its metadata."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from evenlens._version import __version__
from evenlens.errors import InputError
from evenlens.files import StrPath, write_bytes
from evenlens.repairs.affine import Affine
from evenlens.repairs.catalogue import PART_HOMES, load_class
from evenlens.repairs.intent.decision import Intent
from evenlens.repairs.transform import Stored

Description = dict[str, Any]
Arrays = dict[str, np.ndarray]
T = TypeVar("T")

FORMAT = 3
_KINDS = {kind.__name__.lower(): kind for kind in map(load_class, PART_HOMES)}
_KEY = "evenlens.repair"
_DESCRIBED = ("method", "width", "model", "revision", "settings", "groups")
_SIDES = {  # a part's name in the file, and its field of Repair
    "image": "image_transform",
    "text": "text_transform",
    "order": "ordering",
    "pool": "pool",
    "fitted": "fitted_rows",
}
_PUBLISHED_LINE = re.compile(rb"[\d.]+, ?[^,\n]+,[^\[\n]*\[(\d+(?:, ?\d+)*)\]")
_PUBLISHED_WIDTH = 512  # both of the paper's models are ViT-B/32


def arrays_of(part: Stored) -> Arrays:
    return {field.name: array for field in fields(part) if (array := getattr(part, field.name)) is not None}


def write_file(path: StrPath, repair: Mapping[str, Any]) -> None:
    """Write a Repair's fields."""
    sides, intent = {side: repair[name] for side, name in _SIDES.items() if repair[name]}, repair["intent"]
    description = {
        "format": FORMAT,
        "version": __version__,
        **{key: repair[key] for key in _DESCRIBED},
        "probe": repair["from_text_probe"],
        "attributes": intent.attributes if intent else list(repair["groups"]),
        "sides": {side: type(part).__name__.lower() for side, part in sides.items()},
        "intent": intent and intent.to_dict(),
    }
    arrays = {f"{side}.{name}": array for side, part in sides.items() for name, array in arrays_of(part).items()}
    arrays |= intent.arrays() if intent else {}
    tensors = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    write_bytes(path, save(tensors, {_KEY: json.dumps(description)}))


def read_file(path: StrPath, build: Callable[..., T]) -> T:
    """What `build` makes of a Repair's fields. If it fails on them, the file is reported as damaged."""
    file = Path(path)
    try:
        with file.open("rb") as opened:
            start = opened.read(2**20)
        if b"\0" not in start[:8] and (lists := _PUBLISHED_LINE.findall(start)):
            return build(**_fields(*_published(file, lists)))
        with safe_open(file, "numpy") as stored:
            description = json.loads((stored.metadata() or {})[_KEY])
            if description["format"] > FORMAT:
                raise InputError(
                    f"{file} has repair format {description['format']}, from a newer evenlens; "
                    f"this one reads up to {FORMAT}. Upgrade evenlens."
                )
            arrays = {name: stored.get_tensor(name) for name in stored.offset_keys()}
        if not all(np.isfinite(array).all() for array in arrays.values()):
            raise ValueError("a stored number is not finite")
        return build(**_fields(*_upgraded(description, arrays)))
    except InputError:
        raise
    except OSError as error:
        raise InputError(
            f"Can't read the repair {file}: {error.strerror}. Give a file that `fix --out` wrote."
        ) from error
    except (SafetensorError, KeyError, TypeError, ValueError, RecursionError) as error:
        raise InputError(
            f"{file} is not a whole evenlens repair. Give a .safetensors file that `fix --out` wrote."
        ) from error


def _fields(description: Description, arrays: Arrays) -> dict[str, Any]:
    parts = {
        _SIDES[side]: _KINDS[kind](**{k.partition(".")[2]: a for k, a in arrays.items() if k.startswith(f"{side}.")})
        for side, kind in description["sides"].items()
    }
    return {
        **{key: description[key] for key in _DESCRIBED if key in description},
        **parts,
        "from_text_probe": description.get("probe", False),
        "intent": Intent.from_dict(stored, arrays) if (stored := description.get("intent")) else None,
    }


def _upgraded(description: Description, arrays: Arrays) -> tuple[Description, Arrays]:
    """Format 1 kept the test for people with the text's transform, and format 2 the pool with the ordering."""
    arrays = {name.replace("text.people", "intent.people"): array for name, array in arrays.items()}
    if description["format"] < 3 and "order" in description["sides"]:
        description["sides"]["pool"] = "fittedpool"
        arrays["pool.centre"] = arrays["fitted.centre"]
        arrays |= {"order.pulls": np.array([0.7, 2.0]), "order.presence": np.array(0.5, "f4")}
        for name in ("weights", "bias", "sizes", "shares", "axes", "residual"):
            arrays[f"pool.{name}"] = arrays.pop(f"order.{name}")
    return description, arrays


def _published(file: Path, lists: list[bytes]) -> tuple[Description, Arrays]:
    """FairPIVARA's published file as a repair. Each line has θ, a group, two scores and the columns, but no model."""
    choices = {frozenset(map(int, columns.split(b","))) for columns in lists}
    if len(choices) > 1:
        raise InputError(
            f"{file} lists {len(choices)} different sets of dimensions, and a repair is one set for all images. "
            "Keep only the line that you want."
        )
    columns = np.array(sorted(choices.pop()))
    if columns[-1] >= _PUBLISHED_WIDTH:
        raise InputError(f"{file} lists dimension {columns[-1]}, but the paper's models have {_PUBLISHED_WIDTH}.")
    sides, removal = {"image": "affine", "text": "affine"}, vars(Affine.filling(_PUBLISHED_WIDTH, columns))
    description = {"method": "fairpivara", "width": _PUBLISHED_WIDTH, "settings": {"dims": len(columns)}}
    return description | {"sides": sides}, {f"{side}.{name}": removal[name] for side in sides for name in removal}
