# Makes a GitHub release of a tag such as v1.2.3, which must be Cargo.toml's version.
# With the secret NPM_TOKEN, it also publishes the npm package.
name: Release

on:
  push:
    tags: ["v*.*.*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  command:
    strategy:
      matrix:
        # Each on its own kind of machine, since the binary is run to write its completions.
        include:
          - { target: x86_64-unknown-linux-musl, runner: ubuntu-24.04 }
          - { target: aarch64-unknown-linux-musl, runner: ubuntu-24.04-arm }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: x86_64-pc-windows-msvc, runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    steps:
      # Windows would change the line ends of the built-in data.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: scripts/release check "$GITHUB_REF_NAME"
      - run: scripts/release command "$TARGET"
        env:
          TARGET: ${{ matrix.target }}
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.target }}
          path: target/assets
          if-no-files-found: error

  npm:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: scripts/build npm
      - run: scripts/release npm
      - uses: actions/upload-artifact@v6
        with:
          name: npm
          path: target/assets
          if-no-files-found: error

  release:
    needs: [command, npm]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    env:
      PRERELEASE: ${{ contains(github.ref_name, '-') }}
      HAS_NPM_TOKEN: ${{ secrets.NPM_TOKEN != '' }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v7
        with:
          path: target/assets
          merge-multiple: true
      - run: scripts/release checksums
      - run: gh release create "$GITHUB_REF_NAME" target/assets/* --verify-tag --generate-notes --prerelease="$PRERELEASE"
        env:
          GH_TOKEN: ${{ github.token }}
      - if: env.HAS_NPM_TOKEN == 'true'
        uses: actions/setup-node@v5
        with:
          node-version: 22
          registry-url: https://registry.npmjs.org
          package-manager-cache: false
      - if: env.HAS_NPM_TOKEN == 'true'
        run: npm publish ./target/assets/policy-diff-*.tgz --tag "$DIST_TAG"
        env:
          DIST_TAG: ${{ env.PRERELEASE == 'true' && 'next' || 'latest' }}
          NODE_AUTH_TOKEN: ${{ secrets.NPM_TOKEN }}
