"""A quick `dataclasses.replace`, for the copies that every throw makes."""

from typing import Any, TypeVar

T = TypeVar("T")


def changed(original: T, **changes: Any) -> T:
    """A shallow copy of a dataclass that has no slots and no `__post_init__`."""
    copy = object.__new__(type(original))
    vars(copy).update(vars(original), **changes)
    return copy
