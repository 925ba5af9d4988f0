name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      # The runner has Chrome and Firefox. This gives Firefox its software adapter.
      - run: sudo apt-get update && sudo apt-get install --yes mesa-vulkan-drivers
      - run: .ci/run

  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.14" # Pyodide's own, which `pyodide build` needs.
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: python build.py site build/site
      - uses: actions/upload-pages-artifact@v3
        with:
          path: build/site
      - run: .venv/bin/pyodide build --outdir dist
      - uses: actions/upload-artifact@v4
        with:
          name: wheel
          path: dist/*.whl
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-for-notebooks
          path: build/site/pyodide/pyweb_scatter-*.whl

  publish:
    if: github.event_name == 'push'
    needs: [test, build]
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v4
