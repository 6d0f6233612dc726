name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      # The scripts compile Lune and Rojo with the runner's Cargo, once for each pair of versions.
      - uses: actions/cache@v4
        with:
          path: ~/.cache/zonecast
          key: tools-${{ runner.os }}-${{ hashFiles('aftman.toml') }}
      - run: bash .ci/run
      - uses: actions/upload-artifact@v4
        with:
          name: zonecast
          path: |
            build/Zonecast*
            build/api
