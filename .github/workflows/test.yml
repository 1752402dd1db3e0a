name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  desktop:
    name: Desktop VS Code on ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    env:
      TEST_EDITOR: desktop
    steps:
      - run: git config --global core.longpaths true
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - run: npm run package
      - if: runner.os == 'Linux'
        run: xvfb-run -a npx tsx scripts/test.ts host
      - if: runner.os != 'Linux'
        run: npx tsx scripts/test.ts host
      # A test that needs what this system lacks is listed as left out, with the reason.
      - run: npx tsx scripts/test.ts unit stores surfaces
      - if: runner.os == 'Windows'
        run: npx tsx scripts/test.ts windows "test/windows/*.test.ts"

  everything:
    name: Every suite, in code-server
    runs-on: ubuntu-latest
    timeout-minutes: 90
    # As root in Debian, so that it can install packages and mount small disks.
    container:
      image: node:20-bookworm
      options: --privileged --init
    steps:
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      # For Windows' Node and PowerShell.
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: .ci/run
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: package-and-screenshots
          include-hidden-files: true
          path: |
            session-registry.vsix
            .test-output/*.png
