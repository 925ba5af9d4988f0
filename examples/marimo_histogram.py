"""A marimo notebook, to run as a WASM export: see docs/notebooks.md."""

import marimo

app = marimo.App()


@app.cell
async def _():
    import marimo as mo
    import micropip

    await micropip.install(
        str(mo.notebook_location() / "public/pyweb_scatter-0.1.0-py3-none-any.whl")
    )
    import numpy as np

    import pyweb_scatter as ps

    await ps.init()
    return mo, np, ps


@app.cell
def _(mo, np, ps):
    samples = np.random.default_rng(0).binomial(1023, 0.5, 1_000_000).astype(np.int32)
    on_gpu = ps.asarray(samples)
    width = mo.ui.slider(1, 16, value=8, label="Values in a bin")
    mo.vstack([on_gpu, width])
    return on_gpu, samples, width


@app.cell
async def _(mo, np, on_gpu, ps, samples, width):
    # Only the small table of bins is uploaded when the slider moves.
    bins = np.arange(1024, dtype=np.int32) // width.value
    counts = await ps.bincount(ps.gather(bins, on_gpu), length=1024).numpy()
    np.testing.assert_array_equal(counts, np.bincount(bins[samples], minlength=1024))

    bars = "".join("▁▂▃▄▅▆▇█"[7 * n // counts.max()] for n in counts[counts > 0])
    mo.md(f"`{bars}`\n\nBins of {width.value} match NumPy, on {ps.info()['adapter']}.")
    return


if __name__ == "__main__":
    app.run()
