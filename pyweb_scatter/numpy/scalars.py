"""NumPy's abstract scalar types, with the scalars on the GPU among their instances."""

from typing import Any

import numpy as np

from .. import primitives


class _Abstract(type):
    """A subclass of one of NumPy's types that is equal to it, and has all of its subclasses."""

    numpys: type

    def __eq__(cls, kind: object) -> bool:
        return kind is cls or kind is vars(cls).get("numpys")

    def __hash__(cls) -> int:
        return hash(cls.numpys)

    def __instancecheck__(cls, value: Any) -> bool:
        return issubclass(value.dtype.type if primitives.is_scalar(value) else type(value), cls)

    def __subclasscheck__(cls, kind: type) -> bool:
        return type.__subclasscheck__(vars(cls).get("numpys", cls), kind)


def _like(numpys: type) -> type:
    members = {"numpys": numpys, "__doc__": numpys.__doc__, "__module__": __package__}
    return _Abstract(numpys.__name__, (numpys,), members)


generic, number, integer, inexact = map(_like, (np.generic, np.number, np.integer, np.inexact))
signedinteger, unsignedinteger = map(_like, (np.signedinteger, np.unsignedinteger))
floating, complexfloating = map(_like, (np.floating, np.complexfloating))
