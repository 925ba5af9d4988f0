"""What each line of a program costs. docs/profiler.md is the guide.

`tracing` follows the user's current line, `recording` charges what happens to that line, and
`report` prints the sums.
"""

from .blocks import Profile, profile
from .lines import Line

__all__ = ["Line", "Profile", "profile"]
