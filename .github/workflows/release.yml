name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-latest, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      # On Linux this builds in a manylinux image, so that the binary runs on older systems.
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: "2_28"
          rust-toolchain: stable
          args: --release --locked --out wheels
      - name: Try the binary and pack it
        shell: bash
        env:
          TARGET: ${{ matrix.target }}
        run: |
          binary=stormlint
          [ "$RUNNER_OS" != Windows ] || binary=stormlint.exe
          mkdir archives package
          cp "target/$TARGET/release/$binary" LICENSE-* package/
          test "$("package/$binary" --version)" = "stormlint ${GITHUB_REF_NAME#v}"
          "package/$binary" check examples/shop --strict --fail-on never
          tar -czf "archives/stormlint-$RUNNER_OS-$RUNNER_ARCH.tar.gz" -C package .
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: |
            archives
            wheels

  publish:
    needs: build
    runs-on: ubuntu-latest
    environment: release
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Create the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          (cd archives && sha256sum -- *.tar.gz > SHA256SUMS)
          gh release create "$GITHUB_REF_NAME" archives/* --repo "$GITHUB_REPOSITORY" --generate-notes
      - uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: wheels
