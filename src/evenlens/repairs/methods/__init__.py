"""The methods, by the name that `--method` takes."""

from evenlens.errors import InputError
from evenlens.repairs.catalogue import METHOD_HOMES, load_class
from evenlens.repairs.fitting import Method

METHODS: dict[str, type[Method]] = {name: load_class(home) for name, home in METHOD_HOMES.items()}


def find_method(name: str) -> type[Method]:
    if name not in METHODS:
        raise InputError(f"There is no method {name!r}. Give --method one of: {', '.join(METHODS)}.")
    return METHODS[name]
