"""Changing all the elements of an array or a view."""

from typing import Any

from ..array import DeviceArray
from ..dtypes import Shape
from ..runtime import session
from ..runtime.nodes import Node, kind_of
from .arithmetic import where as choose
from .making import operand
from .selections import Selection, full_values, selection_in
from .views import broadcast_strides, reshape, spread


def assign(out: DeviceArray, value: Any, where: Any = None, name: str = "the destination") -> None:
    """`out[...] = value`, or only at the places `where` a mask is true."""
    if type(value) is not DeviceArray or value.dtype is not out.dtype:
        value = operand(value, out.dtype, "value")
    if where is not None:
        value = choose(where, fitted(value, out.shape), out)
    selection = selection_in(out)  # Nothing else can refer to the elements of one.
    if selection and (values := full_values(value, selection.mask.flags, out.ndim)) is not None:
        out._source = Selection(selection.mask, spread(values, selection.values.shape))
        return
    old, new = out._node, value._value("value")
    if new.shape and new.shape != out.shape:
        new = fitted(DeviceArray(new), out.shape)._value()
    if old and old.shape and old.home is session.active:
        out._node = overwritten(old, new)
    else:
        out._view(name, writes=True).write(new, name)


def overwritten(old: Node, new: Node) -> Node:
    """The next value of an array that has no views."""
    kind = kind_of("overwrite", old.dtype, False)
    node: Node = old.home.record(kind, old.shape, (old, new))
    return node


def fitted(value: DeviceArray, shape: Shape) -> DeviceArray:
    """An assigned value must broadcast. It may have more axes than `shape`, if of extent 1."""
    extra = value.ndim - len(shape)
    if extra > 0 and set(value.shape[:extra]) == {1}:
        value = reshape(value, value.shape[extra:])
    broadcast_strides(value.shape, value.shape, shape)
    return value
