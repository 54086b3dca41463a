name: Release

on:
  push:
    tags: ['v*']

permissions:
  contents: read

jobs:
  package:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest Ubuntu on offer, since a package needs at least the glibc that it was built with.
          - { runner: ubuntu-22.04, platform: linux-x64 }
          - { runner: ubuntu-22.04-arm, platform: linux-arm64 }
          - { runner: macos-15, platform: darwin-arm64 }
          - { runner: macos-15-intel, platform: darwin-x64 }
          - { runner: windows-2022, platform: win32-x64 }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - name: Check the tag against the package's version
        run: test "v$(npm pkg get version | tr -d '"')" = "$GITHUB_REF_NAME"
      - name: Install Rust
        run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - name: Build
        run: npm run build
      - name: Load the plugin, and run its self-test
        run: |
          library=$(node -p 'require("./dist/bundle.json").library')
          DSH_HOME="$RUNNER_TEMP/dsh" dist/dsh-guard plugin install --yes "dist/$library"
      - name: Name the Windows command
        if: runner.os == 'Windows'
        run: npm pkg set bin.dsh-guard=dist/dsh-guard.exe
      - name: Pack
        env:
          PLATFORM: ${{ matrix.platform }}
        run: |
          mkdir release
          mv "$(npm pack --ignore-scripts --silent)" "release/dsh-guard-$GITHUB_REF_NAME-$PLATFORM.tgz"
          for library in dist/*dsh_guard_plugin.*; do
            cp "$library" "release/dsh-guard-plugin-$GITHUB_REF_NAME-$PLATFORM.${library##*.}"
          done
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: release

  publish:
    needs: package
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum dsh-guard-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --generate-notes dsh-guard-* SHA256SUMS
