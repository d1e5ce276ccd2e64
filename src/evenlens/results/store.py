"""Reading `result.json` back."""

import pkgutil
from importlib import import_module
from pathlib import Path

import msgspec

import evenlens.results
from evenlens.errors import InputError
from evenlens.files import StrPath
from evenlens.results.base import FORMAT, Result
from evenlens.results.keys import decode_key


class _Head(msgspec.Struct):
    format: int
    kind: str = ""


def load_result(path: StrPath) -> Result:
    """Open a saved result, given its file or the folder that holds it."""
    file = Path(path) / "result.json" if Path(path).is_dir() else Path(path)
    try:
        content = file.read_bytes()
        head = msgspec.json.decode(content, type=_Head)
        if head.format > FORMAT:
            raise InputError(
                f"{file} has format {head.format}, from a newer evenlens; this one reads up to {FORMAT}. Upgrade it."
            )
        kinds = _kinds()
        if head.kind not in kinds:
            raise InputError(f"{file} holds a result of kind {head.kind!r}. This evenlens knows: {', '.join(kinds)}.")
        return msgspec.json.decode(content, type=kinds[head.kind], dec_hook=decode_key)
    except OSError as error:
        raise InputError(f"Can't read {file}: {error.strerror}. Give a result.json or its folder.") from error
    except (msgspec.MsgspecError, RecursionError, UnicodeDecodeError) as error:
        raise InputError(f"{file} is not a whole evenlens result ({error}). Give a file that --out wrote.") from error


def _kinds() -> dict[str, type[Result]]:
    modules = [import_module(f"evenlens.results.{m.name}") for m in pkgutil.iter_modules(evenlens.results.__path__)]
    classes = [value for module in modules for value in vars(module).values() if isinstance(value, type)]
    return {cls.kind: cls for cls in classes if issubclass(cls, Result) and "kind" in vars(cls)}
