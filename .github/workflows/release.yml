name: release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
defaults:
  run:
    shell: bash
jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-14, target: aarch64-apple-darwin }
          - { os: windows-2022, target: x86_64-pc-windows-msvc }
    name: ${{ matrix.target }}
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: scripts/pack-release dist
      - name: Try the binary, and check that the tag is its version
        run: |
          test "v$(target/release/sbst --version | cut -d ' ' -f 2)" = "$GITHUB_REF_NAME"
          target/release/sbst generate --all --manifest-path examples/Cargo.toml --evaluations 100000
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist/cargo-sbst-${{ matrix.target }}.tgz
          if-no-files-found: error
  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - name: State the repository, from which cargo-binstall downloads
        run: sed -i "/^default-run/a repository = \"$GITHUB_SERVER_URL/$GITHUB_REPOSITORY\"" generator/Cargo.toml
      - run: cargo package --locked --workspace --allow-dirty
      - uses: actions/download-artifact@v4
        with:
          path: ${{ runner.temp }}/dist
          merge-multiple: true
      - name: Make the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          cd "$RUNNER_TEMP/dist"
          sha256sum -- *.tgz > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag --notes "See CHANGELOG.md." -- *
      - run: cargo publish --locked --workspace --allow-dirty --no-verify
        env:
          CARGO_REGISTRY_TOKEN: ${{ secrets.CARGO_REGISTRY_TOKEN }}
