name: Wheels

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  # pyproject.toml says what cibuildwheel builds and tests.
  native:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: python -m pip install cibuildwheel abi3audit
      - run: python -m cibuildwheel --output-dir dist
      - run: abi3audit --strict dist/*.whl
        shell: bash
      - uses: actions/upload-artifact@v4
        with:
          name: wheels-${{ matrix.os }}
          path: dist/*.whl

  # MSVC has no tail calls, so the Windows wheel to hand out is this one, which clang compiles.
  windows-with-clang:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: mamba-org/setup-micromamba@v2
      - run: sudo apt-get update && sudo apt-get install -y --no-install-recommends wine wine64
      - run: python -m tests.install windows --dist dist
      - uses: actions/upload-artifact@v4
        with:
          name: wheels-windows-with-clang
          path: dist/*.whl
