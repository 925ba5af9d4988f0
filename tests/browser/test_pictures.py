"""`imshow` and `points`, with their pixels checked against NumPy's."""

import asyncio

import numpy as np
import pytest

import pyweb_scatter as ps

pytestmark = pytest.mark.webgpu


def grays(x, low, high):
    """Matplotlib's rule, with the map whose k-th colour is (k, k, k)."""
    level = np.clip(np.nan_to_num((x - low) / (high - low)) * 256, 0, 255).astype(np.uint8)
    return np.stack([level] * 3 + [np.full_like(level, 255)], -1) * np.isfinite(x)[..., None]


async def test_numbers_take_matplotlibs_levels():
    x = np.random.default_rng(0).integers(-64, 64, (5, 7)).astype(np.float32)
    x[0, :5] = -64, 64, np.nan, np.inf, -np.inf
    canvas = ps.imshow(x, "gray")
    np.testing.assert_array_equal(await canvas.numpy(), grays(x, -64, 64))
    canvas.draw(ps.asarray(x).T * 2)  # The ends follow each picture, and so does the shape.
    np.testing.assert_array_equal(await canvas.numpy(), grays(x.T, -64, 64))
    canvas = ps.imshow(x, "gray", vmin=0, vmax=32, origin="lower")
    np.testing.assert_array_equal(await canvas.numpy(), grays(x[::-1], 0, 32))


@pytest.mark.parametrize(
    ("values", "levels"),
    [
        (np.array([False, True]), [0, 255]),
        (np.array([-128, 0, 127], np.int8), [0, 128, 255]),
        (1e12 + np.array([0.0, 1, 4]), [0, 64, 255]),
        (np.float32([-3e38, 0, 3e38]), [0, 128, 255]),
        (np.float32([7, 7]), [0, 0]),
        (np.ma.masked_equal(np.float32([0, 99, 2]), 99), [0, 0, 255]),
    ],
    ids=["bool", "int8", "float64", "huge", "constant", "masked"],
)
async def test_any_real_array(values, levels):
    assert (await ps.imshow(values[None], "gray").numpy())[0, :, 0].tolist() == levels


async def test_colour_maps():
    async def ends(cmap):
        return (await ps.imshow(np.float32([[0, 1]]), cmap).numpy())[0].tolist()

    viridis = [[68, 1, 84, 255], [253, 231, 36, 255]]
    assert await ends(None) == viridis
    assert await ends("viridis_r") == viridis[::-1]
    assert await ends(["#ff000080", (0, 0, 1)]) == [[255, 0, 0, 128], [0, 0, 255, 255]]
    assert await ends(lambda t: np.outer(t, [0, 1, 0])) == [[0, 0, 0, 255], [0, 255, 0, 255]]


async def test_colours_are_floats_to_1_or_integers_to_255():
    rng = np.random.default_rng(1)
    floats = rng.uniform(-0.2, 1.2, (3, 5, 4)).astype(np.float32)
    expected = (floats.clip(0, 1) * 255).astype(np.uint8)
    np.testing.assert_array_equal(await ps.imshow(floats).numpy(), expected)
    integers = rng.integers(-20, 300, (3, 5, 3))
    pixels = await ps.imshow(integers).numpy()
    np.testing.assert_array_equal(pixels[..., :3], integers.clip(0, 255))
    assert (pixels[..., 3] == 255).all()


@pytest.mark.firefox
async def test_points_are_a_histogram():
    rng = np.random.default_rng(2)
    xy = (rng.integers(-3, 19, (400, 2)) + 0.5).astype(np.float32)
    xy[0] = np.nan
    view = {"extent": (0, 16, 0, 8), "shape": (8, 16)}
    edges = np.arange(9), np.arange(17)
    count = np.histogram2d(xy[1:, 1], xy[1:, 0], edges)[0][::-1]
    light = np.sqrt(count / (count + 8 * 400 / 128))
    pixels = await ps.points(xy, cmap="gray", **view).numpy()
    np.testing.assert_allclose(pixels, grays(light, 0, 1), atol=1)

    colors = rng.integers(0, 256, (400, 3))
    sums = [np.histogram2d(xy[1:, 1], xy[1:, 0], edges, weights=c)[0][::-1] for c in colors[1:].T]
    expected = np.stack(sums, -1) * (light / np.maximum(count, 1))[..., None]
    pixels = await ps.points((xy[:, 0], xy[:, 1]), colors, **view).numpy()
    np.testing.assert_allclose(pixels[..., :3], expected, atol=1)


async def test_a_few_points_are_large_and_all_in_view():
    canvas = ps.points(np.float32([[-5, 1], [5, 3]]), "#00ff00", shape=(110, 110))
    rows, columns = np.nonzero((await canvas.numpy())[..., 1] > 200)
    assert len(rows) == 2 * 5 * 5
    assert columns[rows < 55].min() > 100 and columns[rows > 55].max() < 10
    canvas.draw(np.float32([[0, 2]]), "#ff0000")
    assert (await canvas.numpy()).max((0, 1)).astype(bool).tolist() == [True, False, False, True]
    canvas.draw(np.zeros((0, 2), np.float32))
    assert not (await canvas.numpy())[..., :3].any()


async def test_colouring_is_fused_and_no_array_passes_through_python():
    x = ps.asarray(np.ones((64, 64), np.float32))
    canvas = ps.imshow(x, vmin=0, vmax=9)
    await canvas.frame()
    with ps.profile() as profile, ps.forbid_reads():
        canvas.draw(x * x + 3)
        await canvas.frame()
    await profile.finish()
    assert sum(line.kernels for line in profile.lines) == 1
    assert sum(line.bytes_down for line in profile.lines) < 64 * 64


async def test_a_loop_can_be_stopped_and_started_again():
    canvas = ps.imshow(np.eye(2, dtype=np.float32), "gray")
    frames = 0
    while await canvas.frame():
        if (frames := frames + 1) == 3:
            canvas.stop()
    assert frames == 3
    assert await asyncio.ensure_future(canvas.frame())  # Another task, as the next cell is.

    async def deaf():
        while True:
            await canvas.frame()

    loop = asyncio.ensure_future(deaf())
    canvas.stop()
    await asyncio.wait([loop])
    assert loop.cancelled()


async def test_a_failure_on_the_gpu_reaches_the_loop():
    x = ps.asarray(np.ones((2, 2), np.float32))
    canvas = ps.imshow(x, vmin=0, vmax=1)
    canvas.draw(x[ps.asarray([0, 1]) * 5])
    with pytest.raises(IndexError, match="index 5"):
        await canvas.frame()
    canvas.draw(x[ps.asarray([0, 1]) * 6])
    await canvas.frame()
    with pytest.raises(IndexError, match="index 6"):
        await canvas.frame()
    canvas.draw(x[ps.asarray([0, 1]) * 7])
    await canvas.frame()
    del canvas
    with pytest.raises(IndexError, match="index 7"):
        await ps.synchronize()


async def test_bad_arguments_are_named():
    x, xy = np.zeros((2, 2), np.float32), np.zeros((3, 2), np.float32)
    for error, words, call in [
        (ValueError, r"shape \(4,\)", lambda: ps.imshow(np.zeros(4))),
        (ValueError, r"shape \(0, 2\)", lambda: ps.imshow(np.zeros((0, 2)))),
        (ValueError, "two sides from 1 to", lambda: ps.imshow(np.zeros((1, 10**5), np.float32))),
        (TypeError, "complex", lambda: ps.imshow(x * 1j)),
        (ValueError, "one of viridis", lambda: ps.imshow(x, "virdis")),
        (ValueError, "at most vmax", lambda: ps.imshow(x, vmin=2, vmax=1)),
        (ValueError, "a worker has no page", lambda: ps.imshow(x, into="#here")),
        (ValueError, r"expected \(n, 2\)", lambda: ps.points(np.zeros((3, 3)))),
        (ValueError, "each of the 3 points", lambda: ps.points(xy, np.zeros(2))),
        (ValueError, "some area", lambda: ps.points(xy, extent=(0, 0, 0, 1))),
        (ValueError, "size is 0", lambda: ps.points(xy, size=0)),
    ]:
        with pytest.raises(error, match=words):
            call()
