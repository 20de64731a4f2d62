"""A repr that stays short, however much the object holds."""

import reprlib
from dataclasses import dataclass, fields

_SHORT = reprlib.Repr()
_SHORT.maxstring = _SHORT.maxother = 160
_SHORT.maxlist = _SHORT.maxtuple = _SHORT.maxdict = 3


@dataclass(frozen=True, repr=False)
class Brief:
    def __repr__(self) -> str:
        shown = (f"{each.name}={_SHORT.repr(getattr(self, each.name))}" for each in fields(self) if each.repr)
        return f"{type(self).__name__}({', '.join(shown)})"
