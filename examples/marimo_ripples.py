"""A live picture in a marimo notebook, to run as a WASM export: see docs/notebooks.md."""

import marimo

app = marimo.App()


@app.cell
async def _():
    import marimo as mo
    import micropip

    await micropip.install(
        str(mo.notebook_location() / "public/pyweb_scatter-0.1.0-py3-none-any.whl")
    )
    import pyweb_scatter as ps
    import pyweb_scatter.numpy as np

    await ps.init()
    return mo, np, ps


@app.cell
def _(mo):
    apart = mo.ui.slider(0, 40, value=12, label="Distance between the sources")
    mo.vstack([apart])
    return (apart,)


@app.cell
def _(apart, np, ps):
    x = np.arange(-192, 192, dtype=np.float32) / 4

    def ripples(time):
        distances = (np.sqrt((x - side * apart.value) ** 2 + x[:, None] ** 2) for side in (-1, 1))
        return sum(np.sin(distance - time) for distance in distances)

    ps.imshow(ripples(0.0), cmap="twilight", vmin=-2, vmax=2)
    return (ripples,)


@app.cell
async def _(ps, ripples):
    canvas = ps.imshow(ripples(0.0), cmap="twilight", vmin=-2, vmax=2)
    for frame in range(300):
        canvas.draw(ripples(frame / 4))
        if not await canvas.frame():
            break
    return


if __name__ == "__main__":
    app.run()
