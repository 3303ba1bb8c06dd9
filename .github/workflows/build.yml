name: Test and build

on: [push, pull_request]

permissions:
  contents: read

jobs:
  build:
    name: ${{ matrix.system }}
    strategy:
      fail-fast: false
      matrix:
        include:
          # The app needs a glibc as new as its builder's: 2.36 in Debian 12, but 2.39 on the runner.
          - { system: Linux, runner: ubuntu-24.04, container: "python:3.11-bookworm" }
          - { system: Windows, runner: windows-2025, container: "" }
          - { system: macOS, runner: macos-26, container: "" }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    env:
      PYTHONUTF8: "1"
      DEBIAN_FRONTEND: noninteractive
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        if: runner.os != 'Linux'
        with:
          python-version: "3.11"
      - name: Install what Qt and the trial of the app need
        if: runner.os == 'Linux'
        run: |
          apt-get update
          apt-get install -y xvfb xauth xdotool openbox imagemagick procps fonts-dejavu-core \
            libegl1 libgl1 libglib2.0-0 libdbus-1-3 libfontconfig1 libxkbcommon-x11-0 \
            libxcb-cursor0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 libxcb-xinerama0 \
            libxcb-image0 libxcb-render-util0
      - name: Install NSIS
        if: runner.os == 'Windows'
        run: |
          choco install nsis --yes --no-progress
          echo 'C:\Program Files (x86)\NSIS' >>"$GITHUB_PATH"
      - name: Check that the tag names this version
        if: startsWith(github.ref, 'refs/tags/v')
        run: grep -F "\"${GITHUB_REF_NAME#v}\"" engine/base/version.py
      - name: Build, before the tests' packages can stray into the app
        run: |
          pip install -e '.[freeze]'
          python .packaging/build.py
      - name: Test
        run: |
          pip install -e '.[test]'
          pytest -n auto -m 'not slow and not database and not browser'
      - name: Test the SQL in real databases, and the report in a browser
        if: runner.os == 'Linux'
        run: |
          apt-get install -y postgresql mariadb-server-core chromium chromium-driver
          pip install -e '.[database,browser]'
          pytest -m 'database or browser'
      - name: Test at the lower bounds
        if: runner.os == 'Linux'
        run: .ci/lowest -n auto
      - name: Use the Linux app
        if: runner.os == 'Linux'
        run: xvfb-run -a -s '-screen 0 1366x768x24' tests/installed/frozen.sh dist/Limen-*.tar.xz
      - name: Use the Windows app's commands
        if: runner.os == 'Windows'
        working-directory: build
        run: python ../tests/installed/commands.py ../dist/Limen/limen.com
      - name: Use the macOS app's commands
        if: runner.os == 'macOS'
        working-directory: build
        run: python ../tests/installed/commands.py ../dist/Limen.app/Contents/MacOS/Limen
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.system }}
          path: dist/Limen-*
          if-no-files-found: error
          compression-level: 0
          retention-days: 7

  release:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - name: Attach the downloads to the tag's release
        run: |
          sha256sum Limen-* >SHA256SUMS
          gh release view "$GITHUB_REF_NAME" ||
            gh release create "$GITHUB_REF_NAME" --verify-tag --title "Limen ${GITHUB_REF_NAME#v}" \
              --notes "docs/install.md says which file to take, and docs/changelog.md what is new."
          gh release upload "$GITHUB_REF_NAME" Limen-* SHA256SUMS --clobber
