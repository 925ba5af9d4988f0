name: Test

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest # It has Chrome, whose software adapter needs no GPU.
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: actions/setup-node@v4 # Pyodide comes from npm.
        with:
          node-version: 22
      - uses: actions/cache@v4
        with:
          path: ~/.cache/pyweb-scatter
          key: pyweb-scatter-${{ hashFiles('pyproject.toml', 'wheels/*') }}
      - run: pip install "wheels/pyweb_scatter-0.1.0-py3-none-any.whl[host]" --editable .
      - run: pytest
      - run: >
          pyweb-scatter run --with toolz==1.0.0 --file src --file tests/data --output results
          src/report.py tests/data/week.csv results/week.json
      - uses: actions/upload-artifact@v4
        with:
          name: results
          path: results
