# shellcheck shell=bash
# Finds or installs the tools that the scripts need. Source it from the top of the checkout.
# Each tool is taken from the path if it is there, else from conda-forge if micromamba is, else from its makers.

tools=${XDG_CACHE_HOME:-$HOME/.cache}/policy-diff
# Exactly this one, since the site is built with flags that may change between versions.
rust_version=1.96.0
trunk_version=0.21.14
binaryen_version=121
node_version=22.20.0
bindgen_version=$(sed -n 's/^wasm-bindgen = "=\(.*\)"/\1/p' Cargo.toml)
wasm_target=wasm32-unknown-unknown

PATH=$tools/wasm-bindgen-$bindgen_version/bin:$tools/conda/bin:$tools/bin:$tools/node/bin:$PATH:$HOME/.cargo/bin
export PATH

has() { command -v "$1" >/dev/null 2>&1; }
say() { printf '==> %s\n' "$*" >&2; }

fail() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

from_conda() {
  local verb=create
  [ -d "$tools/conda/conda-meta" ] && verb=install
  say "Installing $* into $tools/conda"
  micromamba "$verb" --yes --quiet --prefix "$tools/conda" --channel conda-forge "$@"
  hash -r
}

from_debian() {
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  [ "$(id -u)" = 0 ] || as_root=(sudo "${as_root[@]}")
  say "Installing $* with apt-get"
  "${as_root[@]}" apt-get update -qq && "${as_root[@]}" apt-get install -y -qq "$@" >/dev/null
}

rust_is_ready() {
  [ "$(rustc --version 2>/dev/null | cut -d' ' -f2)" = $rust_version ] &&
    [ -d "$(rustc --print target-libdir --target $wasm_target)" ] &&
    [ -d "$(rustc --print sysroot)/lib/rustlib/src/rust/library" ]
}

need_linker() {
  if has cc; then return; fi
  has apt-get || fail "Rust needs a C linker. Install your system's C compiler (on macOS: xcode-select --install)."
  from_debian build-essential
}

need_rust() {
  need_linker
  if rust_is_ready; then return; fi
  if has micromamba; then
    from_conda "rust=$rust_version" "rust-std-$wasm_target=$rust_version" "rust-src=$rust_version"
    return
  fi
  if ! has rustup; then
    say "Installing rustup"
    curl --proto '=https' -fsS https://sh.rustup.rs | sh -s -- -y --no-modify-path --default-toolchain none
  fi
  # Ahead of any Rust that is not rustup's.
  PATH=$HOME/.cargo/bin:$PATH
  export RUSTUP_TOOLCHAIN=$rust_version
  if ! RUSTUP_AUTO_INSTALL=0 rust_is_ready; then
    rustup toolchain install --no-self-update $rust_version --target $wasm_target --component rust-src
  fi
}

need_node() {
  local platform
  local recent='const [a, b] = process.versions.node.split(".").map(Number); process.exit(a > 20 || (a == 20 && b >= 19) ? 0 : 1)'
  if has npm && node -e "$recent" 2>/dev/null; then
    :
  elif has micromamba; then
    from_conda "nodejs=${node_version%%.*}"
  else
    say "Installing Node.js $node_version into $tools/node"
    platform=$(uname -s | tr '[:upper:]' '[:lower:]')-$(uname -m | sed 's/x86_64/x64/; s/aarch64/arm64/')
    mkdir -p "$tools/node"
    curl -fsS "https://nodejs.org/dist/v$node_version/node-v$node_version-$platform.tar.gz" |
      tar -xz --strip-components 1 -C "$tools/node"
    hash -r
  fi
  if ! [ node_modules/.package-lock.json -nt package-lock.json ]; then npm ci --ignore-scripts --silent; fi
}

# Binaryen's npm package will not do: it has no wasm-split.
need_binaryen() {
  local platform release=version_$binaryen_version
  if wasm-split --version 2>/dev/null | grep -qw "version $binaryen_version"; then return; fi
  if has micromamba; then
    from_conda "binaryen=$binaryen_version"
    return
  fi
  say "Installing Binaryen $binaryen_version into $tools"
  platform=$(uname -m)-$(uname -s | sed 's/Linux/linux/; s/Darwin/macos/')
  mkdir -p "$tools"
  curl -fsSL "https://github.com/WebAssembly/binaryen/releases/download/$release/binaryen-$release-$platform.tar.gz" |
    tar -xz --strip-components 1 -C "$tools"
  hash -r
}

need_wasm_tools() {
  if ! has trunk; then
    if has micromamba; then
      from_conda "trunk=$trunk_version"
    else
      cargo install trunk --locked --version "$trunk_version" --root "$tools"
    fi
  fi
  need_binaryen
  if [ "$(wasm-bindgen --version 2>/dev/null)" != "wasm-bindgen $bindgen_version" ]; then
    say "Building wasm-bindgen $bindgen_version, once"
    cargo install wasm-bindgen-cli --quiet --version "$bindgen_version" --bin wasm-bindgen \
      --root "$tools/wasm-bindgen-$bindgen_version"
    hash -r
  fi
}

need_build_tools() {
  need_rust
  need_node
  need_wasm_tools
}

# Prints the first of these programs that exists.
first_program() {
  local program
  for program in "$@"; do
    if command -v "$program"; then return; fi
  done
  return 1
}

find_chromium() {
  first_program "${CHROMIUM:-chromium}" google-chrome "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome" \
    "$(node -p 'require("playwright-core").chromium.executablePath()' --input-type=commonjs)"
}

find_firefox() {
  first_program "${FIREFOX:-firefox-esr}" firefox /Applications/Firefox.app/Contents/MacOS/firefox
}

# Ubuntu has apt-get too, but its browser packages are snaps.
is_debian() { grep -qs '^ID=debian' /etc/os-release; }

need_chromium() {
  if ! find_chromium >/dev/null; then
    if is_debian; then from_debian chromium; else npx playwright-core install --with-deps --no-shell chromium; fi
  fi
  CHROMIUM=$(find_chromium) || fail "Install Chromium, or set CHROMIUM to its path."
  export CHROMIUM
}

need_firefox() {
  if ! find_firefox >/dev/null; then
    if is_debian; then
      from_debian firefox-esr
    elif has micromamba; then
      from_conda firefox
    elif has brew; then
      brew install --cask firefox
    elif has apt-get; then
      from_debian firefox
    fi
  fi
  FIREFOX=$(find_firefox) || fail "Install Firefox, or set FIREFOX to its path."
  export FIREFOX
}

need_linters() {
  local linter
  for linter in shellcheck actionlint; do
    if has $linter; then
      continue
    elif has micromamba; then
      from_conda $linter
    elif has brew; then
      brew install $linter
    else
      fail "Install $linter, or micromamba so that this script can."
    fi
  done
}
