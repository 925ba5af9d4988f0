"""Buffers that JavaScript holds too."""

from typing import Any
from weakref import WeakValueDictionary

from ..planner.forms import Form, check_size
from . import session
from .launch import store
from .pending import detach_readers
from .session import Session
from .values import Operand, Storage, in_buffer

_shared: WeakValueDictionary[tuple[Session, int], Storage] = WeakValueDictionary()
"""By handle. One buffer has one Storage, so that overlap shows."""


def lend(x: Operand) -> Any:
    if not x.is_prefix:
        raise ValueError(
            "this array is a view, and does not lie in order at the start of its buffer; "
            "expected one that does, such as its copy()"
        )
    storage = store(x.storage)
    home = storage.session
    if not isinstance(home, Session):
        raise ValueError("this array was made inside `explain`, and has no buffer")
    if home is session.active:
        detach_readers(storage)
    storage.shared, storage.memos = True, {}
    _shared[home, storage.handle] = storage
    return home.connection.lend(storage.handle)


def borrow(buffer: Any, form: Form) -> Operand:
    home = session.current()
    check_size("buffer", form, home.limits)
    handle = home.connection.borrow(buffer, form.nbytes)
    storage = _shared.get((home, handle))
    if storage is None:
        storage = _shared[home, handle] = in_buffer(home, form, handle).storage
        storage.shared = storage.borrowed = True
    elif form.nbytes > storage.form.nbytes:
        storage.form = form
    return Operand(storage, form)
