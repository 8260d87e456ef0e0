# shellcheck shell=bash
# Finds, downloads or builds wasm-bindgen, which must have the very version of its crate. Part of setup.sh.

bindgen_version=$(sed -n 's/^wasm-bindgen = "=\(.*\)"/\1/p' Cargo.toml)
bindgen_root=${tools:?}/wasm-bindgen-$bindgen_version
bindgen_releases=${WASM_BINDGEN_RELEASES:-https://github.com/wasm-bindgen/wasm-bindgen/releases/download}
PATH=$bindgen_root/bin:$PATH

# Prints the platform and the SHA-256 of the makers' archive for this machine. A new version needs new lines.
bindgen_release() {
  case "$bindgen_version $(uname -sm)" in
    "0.2.130 Linux x86_64") echo x86_64-unknown-linux-musl 9687f3bb551b9f66f37ed32a40d7913a00f7962db653054e56857bc306c3227f ;;
    "0.2.130 Linux aarch64") echo aarch64-unknown-linux-musl 99ffc93ce80081b91632e2b539b782821a8f3439ab0fddc645287462b2f55d3d ;;
    "0.2.130 Darwin x86_64") echo x86_64-apple-darwin eb209c115b7cb95832423c1aa3f4d06d6c53f63ef74fc4b6fb79ef0b2eea5f10 ;;
    "0.2.130 Darwin arm64") echo aarch64-apple-darwin b90ddb9357f584b1af897d58ad77e4cce2b48fc17e2a967bc249a87f72809444 ;;
  esac
}

bindgen_is_ready() { [ "$(wasm-bindgen --version 2>/dev/null)" = "wasm-bindgen $bindgen_version" ]; }

sha256() { if has sha256sum; then sha256sum; else shasum -a 256; fi | cut -d' ' -f1; }

download_bindgen() (
  read -r platform checksum <<<"$(bindgen_release)"
  [ -n "$checksum" ] || return 1
  name=wasm-bindgen-$bindgen_version-$platform
  archive=$(mktemp)
  trap 'rm -f "$archive"' EXIT
  say "Downloading $name"
  curl -fsSL --connect-timeout 10 -o "$archive" "$bindgen_releases/$bindgen_version/$name.tar.gz" || return 1
  if [ "$(sha256 <"$archive")" != "$checksum" ]; then
    say "The download does not have the expected checksum, so it is not used"
    return 1
  fi
  mkdir -p "$bindgen_root/bin"
  tar -xzf "$archive" --strip-components 1 -C "$bindgen_root/bin" "$name/wasm-bindgen"
)

# Unoptimised, and without the TLS that only its test runner uses: both cost minutes to build.
build_bindgen() {
  say "Building wasm-bindgen $bindgen_version, once"
  CARGO_PROFILE_DEV_DEBUG=false CARGO_PROFILE_DEV_DEBUG_ASSERTIONS=false \
    cargo install wasm-bindgen-cli --quiet --force --debug --no-default-features \
    --version "$bindgen_version" --bin wasm-bindgen --root "$bindgen_root"
}

need_wasm_bindgen() {
  if bindgen_is_ready; then return; fi
  if download_bindgen && hash -r && bindgen_is_ready; then return; fi
  build_bindgen
  hash -r
}
