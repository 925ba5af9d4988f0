"""The only code that touches WebGPU or Pyodide's FFI. It runs plans, and needs no NumPy."""

from .connection import Connection, block_on, can_block, connect, require_browser

__all__ = ["Connection", "block_on", "can_block", "connect", "require_browser"]
