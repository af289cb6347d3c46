"""Between the JSON of twinrun's results and the dataclasses whose fields have the same names."""

import dataclasses
import functools
import json
import types
import typing
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

Record = TypeVar("Record")
_Reader = Callable[[Any], Any]

#: The metadata of a field that only the Python side has. If the data holds a value for it, that is taken as it is.
PYTHON_ONLY = {"stored": False}


@functools.cache
def _stored_fields(kind: Any) -> list[tuple[str, str, Any]]:
    """Each one's name, key and type. The key of `from_` is `from`."""
    stored = [field for field in dataclasses.fields(kind) if field.metadata.get("stored", True)]
    return [(field.name, field.name.rstrip("_"), field.type) for field in stored]


@functools.cache
def _reader(kind: Any) -> _Reader | None:
    """Nothing if the JSON value will do as it is."""
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        fields = [(name, key, _reader(hint)) for name, key, hint in _stored_fields(kind)]
        added = {field.name for field in dataclasses.fields(kind)} - {name for name, _, _ in fields}
        return lambda data: kind(
            **{name: read(data[key]) if read else data[key] for name, key, read in fields},
            **{name: data[name] for name in added if name in data},
        )
    origin = typing.get_origin(kind)
    if origin not in (list, types.UnionType) or not (inner := _reader(typing.get_args(kind)[0])):
        return None
    if origin is list:
        return lambda items: [inner(item) for item in items]
    return lambda value: None if value is None else inner(value)


def decode(kind: type[Record], data: Any) -> Record:
    read = _reader(typing.cast(Any, kind))
    assert read is not None
    return typing.cast(Record, read(data))


def encode(record: object) -> str:
    return json.dumps(
        record, default=lambda inner: {key: getattr(inner, name) for name, key, _ in _stored_fields(inner.__class__)}
    )


def rewrite(data: Any, change: Callable[[str], str]) -> Any:
    """A copy of JSON data with every string changed."""
    if isinstance(data, dict):
        return {key: rewrite(value, change) for key, value in data.items()}
    if isinstance(data, list):
        return [rewrite(item, change) for item in data]
    return change(data) if isinstance(data, str) else data


def objects_with(key: str, data: Any) -> Iterator[dict[str, Any]]:
    """The outermost objects in JSON data that have this key."""
    if isinstance(data, dict) and key in data:
        yield data
    elif isinstance(data, dict | list):
        for inner in data.values() if isinstance(data, dict) else data:
            yield from objects_with(key, inner)
