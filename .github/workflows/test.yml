name: Test

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.100 --profile minimal --component rustfmt,clippy
      - run: rustup default 1.100
      - uses: Swatinem/rust-cache@v2
      # On Linux this installs the software drivers. Windows draws with WARP, and macOS with Metal.
      - run: cargo xtask test
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: pictures-${{ matrix.os }}
          path: target/tmp/*.png

  package:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          # `cargo install --git` cannot fetch from a shallow clone.
          fetch-depth: 0
      - run: rustup toolchain install 1.100 --profile minimal
      - run: rustup default 1.100
      - run: cargo xtask package
