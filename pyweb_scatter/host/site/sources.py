"""Where the site's sources are: in a checkout, or inside the installed package."""

from ...planner.library import SHADERS

ROOT = SHADERS.parent.resolve()
"""Holds README.md, docs/, shaders/ and site/."""
SOURCES = ROOT / "site"
