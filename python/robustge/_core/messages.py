"""Messages that mention options. Python spells an option as a keyword, and the command line as its flag."""

from collections.abc import Callable, Iterable
from typing import NamedTuple, Self


class Option(NamedTuple):
    """An option's name and, if the message advises one, its value. `...` stands for any value."""

    name: str
    value: object = None

    def __str__(self) -> str:
        if self.value is None:
            return self.name
        return f"{self.name}={'' if self.value is ... else repr(self.value)}"


class Message(str):
    """Text that remembers which of its parts are options, for an exception to carry."""

    parts: tuple[str | Option, ...]

    def __new__(cls, *parts: str | Option) -> Self:
        message = super().__new__(cls, "".join(map(str, parts)))
        message.parts = tuple(inner for part in parts for inner in getattr(part, "parts", [part]))
        return message

    @classmethod
    def of(cls, error: BaseException) -> Self:
        given = error.args[0] if error.args else None
        return given if isinstance(given, cls) else cls(str(error) or type(error).__name__)

    def mentions(self, name: str) -> bool:
        return any(isinstance(part, Option) and part.name == name for part in self.parts)

    def worded(self, spell: Callable[[Option], str]) -> str:
        return "".join(spell(part) if isinstance(part, Option) else part for part in self.parts)


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(names: Iterable[object], limit: int = 8) -> str:
    quoted = [f"'{name}'" for name in names]
    return ", ".join(quoted[:limit]) + (f" and {len(quoted) - limit:,} more" if len(quoted) > limit else "")
