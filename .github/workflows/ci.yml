name: CI

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        java: [17, 25]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: ${{ matrix.java }}
          cache: maven
      - run: scripts/test

  package:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 25
          cache: maven
      - name: Build twice, and compare
        run: |
          scripts/package
          sha256sum packaging/target/fdl-*.{tar.gz,zip} >"$RUNNER_TEMP/sums"
          rm -rf ./*/target
          scripts/package
          sha256sum --check "$RUNNER_TEMP/sums"
      - uses: actions/upload-artifact@v6
        with:
          name: archives
          path: |
            packaging/target/fdl-*.tar.gz
            packaging/target/fdl-*.zip
          compression-level: 0

  # Loads both native libraries on the platforms that the tests do not run on.
  start:
    needs: package
    runs-on: ${{ matrix.os }}
    timeout-minutes: 10
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04-arm, unpack: tar -xzf fdl-*-linux-arm64.tar.gz, launcher: fdl }
          - { os: macos-latest, unpack: tar -xzf fdl-*-macos-arm64.tar.gz, launcher: fdl }
          - { os: windows-latest, unpack: unzip -q fdl-*-windows-x64.zip, launcher: fdl.cmd }
    steps:
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 17
      - uses: actions/download-artifact@v7
        with:
          name: archives
      - shell: bash
        run: |
          ${{ matrix.unpack }}
          fdl=$(echo fdl-*/bin/${{ matrix.launcher }})
          "$fdl" init towns
          "$fdl" checkout towns work.sqlite
          "$fdl" sql work.sqlite 'CREATE TABLE towns AS SELECT 1 AS id'
          "$fdl" commit work.sqlite -m Towns
          "$fdl" verify towns --deep

  # A runtime can be linked only on its own platform.
  wheel:
    if: github.ref_type == 'tag'
    needs: test
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15-intel, macos-15]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 25
          cache: maven
      - uses: actions/setup-python@v6
        with:
          python-version: '3.13'
      - run: pip install "$(scripts/package wheel)"
      - name: Write and read a version
        shell: python
        run: |
          import fdl_lake as fdl
          repo = fdl.init("towns")
          with repo.write("Towns") as con:
              con.sql("CREATE TABLE towns AS SELECT 1 AS id")
          assert repo.read("v1").sql("FROM towns").fetchall() == [(1,)]
      - uses: actions/upload-artifact@v6
        with:
          name: wheel-${{ matrix.os }}
          path: |
            packaging/target/fdl_lake-*.whl
            packaging/target/fdl-*-jre.tar.gz
          compression-level: 0
