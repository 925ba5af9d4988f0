"""What Safari's shader compiler is reported to get wrong. No kernel of any test may have it."""

import re
from weakref import WeakSet

from pyweb_scatter.runtime import session

_seen = WeakSet()


def faults_in(wgsl):
    code = re.sub(r"//.*", "", wgsl)
    aliases = dict(re.findall(r"\balias\s+(\w+)\s*=\s*(\w+)", code))

    def is_array(name):
        return name == "array" or (name in aliases and is_array(aliases[name]))

    constructed = [x for x in aliases if is_array(x) and re.search(rf"\b{x}\s*\(", code)]
    return constructed + re.findall("atomicCompareExchangeWeak", code)


def faults_in_kernels(kernels):
    new = [kernel for kernel in kernels if kernel not in _seen]
    _seen.update(new)
    return [(kernel.name, faults) for kernel in new if (faults := faults_in(kernel.wgsl))]


def faults_on_the_device():
    return faults_in_kernels(session.active.backend._kernels) if session.active else []
