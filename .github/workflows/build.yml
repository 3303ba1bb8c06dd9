name: Test and build

on: [push, pull_request]

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      PYTHONUTF8: "1"
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install what Qt needs
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y xvfb xdotool openbox libegl1 libxkbcommon-x11-0 libxcb-cursor0 \
            libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 libxcb-xinerama0 libxcb-image0 \
            libxcb-render-util0
      - run: pip install -e '.[test,freeze]'
      - run: pytest
      - run: pyinstaller -y .packaging/limen.spec
      - name: Use the standalone app
        if: runner.os == 'Linux'
        run: xvfb-run -a tests/installed/frozen.sh
      - name: Pack it, keeping permissions and links
        run: tar -czf "Limen-$RUNNER_OS.tar.gz" -C dist Limen${{ runner.os == 'macOS' && '.app' || '' }}
      - uses: actions/upload-artifact@v4
        with:
          name: Limen-${{ runner.os }}
          path: Limen-*.tar.gz
