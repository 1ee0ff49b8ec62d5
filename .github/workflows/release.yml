# A tag such as v1.2.3 builds each target on its own system, tests it there, and attaches the files to a draft release.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: linux-x64, os: ubuntu-24.04 }
          - { target: linux-arm64, os: ubuntu-24.04-arm }
          - { target: darwin-x64, os: macos-15-intel }
          - { target: darwin-arm64, os: macos-15 }
          - { target: windows-x64, os: windows-2025, suffix: .exe }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    env:
      MEM_TEST_EXECUTABLE: ${{ github.workspace }}/dist/release/mem-${{ matrix.target }}${{ matrix.suffix }}
    steps:
      # The skill and the bridges go into the executable as text.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: npm ci --no-audit --no-fund
      - run: npm run release -- ${{ matrix.target }}
      # The rest of the suite needs a POSIX shell, and skips what needs a tool that the system lacks.
      - run: npx --no bun test ${{ runner.os == 'Windows' && 'test/platforms/windows.test.ts' || '' }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist/release/

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: npm ci --no-audit --no-fund
      - uses: actions/download-artifact@v5
        with:
          path: dist/release
          merge-multiple: true
      - run: npx --no bun build/release-files.ts "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/download/$GITHUB_REF_NAME"
      - run: gh release create "$GITHUB_REF_NAME" dist/release/* --draft --verify-tag --notes-file CHANGELOG.md
        env:
          GH_TOKEN: ${{ github.token }}
