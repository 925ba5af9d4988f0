"""The bridge on its own, with no NumPy. test_hosts.py runs this under each Pyodide."""

import asyncio
import ctypes
import pickle
import sys
import types
from array import array

sys.modules["pyweb_scatter"] = package = types.ModuleType("pyweb_scatter")
package.__path__ = ["/pyweb_scatter"]  # Its own __init__ imports NumPy.


async def raised(work):
    try:
        await work
    except Exception as error:
        return f"{type(error).__name__}: {error}"


async def main(gather_program):
    """The program checks three indices, and takes those of four words. It is given its site."""
    from pyweb_scatter import js_bridge

    connection = await js_bridge.connect()
    program = connection.add_program(pickle.loads(gather_program), 1)

    def upload(*words):
        source = array("i", words)
        return connection.upload(source.buffer_info()[0], 4 * len(source))

    async def read(handle, count):
        result = array("i", bytes(4 * count))
        await connection.read(handle, result.buffer_info()[0], 4 * count, result)
        return list(result)

    data = upload(5, 6, 7, 8)
    good, bad = connection.new_handle(), connection.new_handle()
    for result, k in (good, -2), (bad, 4):
        verdict = connection.new_handle()
        connection.run(program, [upload(3, k, 0), data, verdict, result], [1], 1)
    assert await asyncio.gather(*(read(good, 3) for _ in range(20))) == [[8, 7, 5]] * 20
    cancelled = asyncio.ensure_future(read(bad, 3))
    await asyncio.sleep(0)
    cancelled.cancel()
    assert (await raised(read(bad, 3))).startswith("BadValueError")
    assert js_bridge.block_on(read(good, 1)) == [8]
    word = array("i", [0])
    connection.read(good, word.buffer_info()[0], 4, word, start=4).block()
    assert word[0] == 7

    malloc = ctypes.CDLL(None).malloc
    malloc.restype = ctypes.c_size_t
    assert all(malloc(1 << 29) for _ in range(4))
    size = 9 << 20
    source, target = bytearray(range(256)) * (size // 256), bytearray(size)
    start, end = (ctypes.addressof(ctypes.c_char.from_buffer(x)) for x in (source, target))
    assert min(start, end) > 2**31
    await connection.read(connection.upload(start, size), end, size, target)
    assert target == source

    shared = await js_bridge.connect(connection.device)
    words = array("i", [0])
    await shared.read(shared.borrow(connection.lend(good), 4), words.buffer_info()[0], 4, words)
    assert words[0] == 8

    connection.device.destroy()
    assert (await raised(read(good, 3))).startswith("DeviceLostError")
    return "passed"
