name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  everything:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 26
      # The agent tests make a network namespace, which Ubuntu allows only to root by default.
      - run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: CHROMIUM="$(command -v google-chrome)" bash .ci/run

  platforms:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 26
      - run: npm ci
      - if: runner.os != 'Windows'
        run: npm test
      # The other tests send POSIX signals and run /bin/sh.
      - if: runner.os == 'Windows'
        run: npm test -- test/store test/engine test/ontology test/shared test/plugin test/cli/end-to-end
