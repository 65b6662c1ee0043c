"""What all message types share: two ways to treat unknown keys, and the limits on text and numbers."""

import operator
import unicodedata
from collections.abc import Mapping
from functools import partial
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints

_put = object.__setattr__

is_none = partial(operator.is_, None)
"""For `exclude_if`. Unlike a function, it spares the serialiser a call back into Python."""


class Message(BaseModel):
    """Read leniently, so that a newer sender may add fields."""

    model_config = ConfigDict(frozen=True, extra="ignore", allow_inf_nan=False, defer_build=True)

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        """Each throw makes eight, and a message has no extra or private fields for pydantic's own to look after."""
        if deep or not update:
            return super().model_copy(update=update, deep=deep)
        copy = object.__new__(type(self))
        _put(copy, "__dict__", {**self.__dict__, **update})
        _put(copy, "__pydantic_fields_set__", {*self.__pydantic_fields_set__, *update})
        _put(copy, "__pydantic_extra__", None)
        _put(copy, "__pydantic_private__", None)
        return copy


class Strict(BaseModel):
    """Written by people: an unknown key is a typo, and is refused."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


def _one_line(text: str) -> str:
    if not text.isprintable() and any(unicodedata.category(char) in ("Cc", "Cs") for char in text):
        raise ValueError("control characters are not allowed")
    return text


def fold(text: str) -> str:
    """The form in which names are compared: no case, no accents, single spaces."""
    if not text.isascii():
        text = "".join(char for char in unicodedata.normalize("NFKD", text) if not unicodedata.combining(char))
    return " ".join(text.casefold().split())


Id = Annotated[str, StringConstraints(min_length=1, max_length=128), AfterValidator(_one_line)]
Target = Annotated[str, StringConstraints(min_length=1, max_length=160)]
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=120), AfterValidator(_one_line)]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500), AfterValidator(_one_line)]
Number = Annotated[int, Field(strict=True, ge=-1000, le=1000)]
Flag = Annotated[bool, Field(strict=True)]
Colour = Literal["red", "orange", "yellow", "green", "blue", "purple", "pink", "brown", "white", "grey", "black"]
