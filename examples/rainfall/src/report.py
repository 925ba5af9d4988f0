"""report.py READINGS.csv TOTALS.json, for `pyweb-scatter run`."""

import json
import sys
from pathlib import Path

import rainfall

readings, report = map(Path, sys.argv[1:])
report.write_text(json.dumps(await rainfall.totals(readings)))  # noqa: F704
