"""The only code that touches WebGPU or Pyodide's FFI. It runs plans, and needs no NumPy."""

from .connection import Connection, Read, block_on, can_block, connect, has_jspi, require_browser
from .meter import Meter

__all__ = [
    "Connection",
    "Meter",
    "Read",
    "block_on",
    "can_block",
    "connect",
    "has_jspi",
    "require_browser",
]
