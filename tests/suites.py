"""Where the fixture files are."""

import os
from pathlib import Path

from pyweb_scatter.testing import fixtures

ROOT = Path(__file__).parent.parent
OWN = ROOT / "site" / "fixtures"
PUBLIC = Path(os.environ.get("PYWEB_SCATTER_FIXTURES") or ROOT.parent / "shared" / "fixtures")


def all_cases():
    folders = (OWN, PUBLIC, ROOT.parent / "shared" / "outside")
    files = [file for folder in folders for file in sorted(folder.glob("*.json"))]
    return {f"{f.stem}-{case.name}": case for f in files for case in fixtures.parse(f.read_bytes())}
