"""The only code that touches WebGPU or Pyodide's FFI. It runs plans, and needs no NumPy."""

from .connection import Connection, Read, block_on, can_block, connect, require_browser

__all__ = ["Connection", "Read", "block_on", "can_block", "connect", "require_browser"]
