"""`pyweb-scatter check`: runs fixture files in the browser."""

import pickle
from base64 import b64encode
from pathlib import Path
from time import perf_counter
from xml.etree import ElementTree

from ..testing import fixtures
from ..testing.cases import Case
from . import HostError, runtime
from .remote import DEFAULT_TIMEOUT

_NO_VALUES = "compared only with the reference"


def check(files: list[Path], op: str | None, pattern: str, junit: Path | None) -> int:
    cases = [(file, case) for file in files for case in _read(file, op) if pattern in case.name]
    if not cases:
        raise HostError(f"no case has {pattern!r} in its name" if pattern else "there are no cases")
    if junit:
        junit.parent.mkdir(parents=True, exist_ok=True)
        junit.touch()
    suite = ElementTree.Element("testsuite", name="pyweb-scatter", tests=str(len(cases)))
    failures = 0
    with runtime.start() as browser:
        print(f"Adapter: {browser.describe()['adapter']}")
        for number, (file, case) in enumerate(cases, 1):
            name = _printable(case.name)
            print(f"[{number}/{len(cases)}] {file.name} {name} ", end="", flush=True)
            start = perf_counter()
            try:
                request = b64encode(pickle.dumps(case)).decode()
                problem = browser.call("suite.check_pickled", request, timeout=DEFAULT_TIMEOUT)
            except HostError as error:
                problem = str(error)
            note = f" ({_NO_VALUES})" if case.output.kind == "reference" else ""
            print(f"FAILED{note}\n    {problem}" if problem else f"ok{note}")
            seconds = f"{perf_counter() - start:.3f}"
            item = ElementTree.SubElement(
                suite, "testcase", classname=file.stem, name=name, time=seconds
            )
            if note:
                ElementTree.SubElement(item, "system-out").text = _NO_VALUES
            if problem:
                failures += 1
                ElementTree.SubElement(item, "failure", message=_printable(problem))
    if count := sum(case.output.kind == "reference" for _, case in cases):
        print(f"{count} of {len(cases)} gave no expected values, and were {_NO_VALUES}")
    print(f"{len(cases) - failures} passed, {failures} failed")
    if junit:
        suite.set("failures", str(failures))
        ElementTree.ElementTree(suite).write(junit, "utf-8", xml_declaration=True)
    return bool(failures)


def _read(file: Path, op: str | None) -> list[Case]:
    try:
        return fixtures.parse(file.read_bytes(), op)
    except fixtures.FixtureError as error:
        raise HostError(f"{file}: {error}") from None


def _printable(text: str) -> str:
    """Control characters would drive the terminal, and XML cannot hold them."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
