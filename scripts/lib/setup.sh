# shellcheck shell=bash
# Finds or installs the tools that the scripts need. Source it from the top of the checkout.
# Each tool is taken from the path if it is there, else from conda-forge if micromamba is, else from its makers.

tools=${XDG_CACHE_HOME:-$HOME/.cache}/policy-diff
minimum_rust=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
# These two are installed only where the machine has nothing that will do.
rust_version=1.96.0
node_version=22.20.0
wasm_target=wasm32-unknown-unknown

export PATH=$tools/conda/bin:$tools/node/bin:$PATH:$HOME/.cargo/bin
source scripts/lib/wasm-bindgen.sh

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

# Returns once the user has agreed to a command that uses sudo.
ask_before_sudo() {
  local answer=no
  if [ -t 0 ]; then read -r -p "Run this, with sudo? $1 [y/N] " answer || true; fi
  case $answer in
    y | Y | yes) ;;
    *) fail "This step needs root. Run it yourself, then try again: $1" ;;
  esac
}

is_root() { [ "$(id -u)" = 0 ]; }

from_debian() {
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  if ! is_root; then
    ask_before_sudo "sudo apt-get update && sudo apt-get install $*"
    as_root=(sudo "${as_root[@]}")
  fi
  say "Installing $* with apt-get"
  "${as_root[@]}" apt-get update -qq && "${as_root[@]}" apt-get install -y -qq "$@" >/dev/null
}

rust_is_recent() {
  local minor
  minor=$(RUSTUP_AUTO_INSTALL=0 rustc --version 2>/dev/null | cut -d. -f2) || return 1
  [ "${minor:-0}" -ge "$(cut -d. -f2 <<<"$minimum_rust")" ]
}

rust_is_ready() { rust_is_recent && [ -d "$(rustc --print target-libdir --target $wasm_target)" ]; }

need_linker() {
  if has cc; then return; fi
  has apt-get || fail "Rust needs a C linker. Install your system's C compiler (on macOS: xcode-select --install)."
  from_debian build-essential
}

need_rust() {
  need_linker
  if rust_is_ready; then return; fi
  if has micromamba; then
    from_conda "rust=$rust_version" "rust-std-$wasm_target=$rust_version"
    return
  fi
  if ! has rustup; then
    say "Installing rustup"
    curl --proto '=https' -fsS https://sh.rustup.rs | sh -s -- -y --no-modify-path --default-toolchain none
  fi
  # Ahead of any Rust that is not rustup's.
  PATH=$HOME/.cargo/bin:$PATH
  if rust_is_recent; then
    rustup target add $wasm_target
  else
    export RUSTUP_TOOLCHAIN=$rust_version
    rust_is_ready || rustup toolchain install --no-self-update $rust_version --target $wasm_target \
      --profile minimal --component clippy,rustfmt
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

need_xz() {
  if has xz; then
    :
  elif has micromamba; then
    from_conda xz
  elif has brew; then
    brew install xz
  elif has apt-get; then
    from_debian xz-utils
  else
    fail "Install xz, or micromamba so that this script can."
  fi
}

need_build_tools() {
  need_xz
  need_rust
  need_node
  need_wasm_bindgen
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

from_playwright() {
  local install=(npx playwright-core install --with-deps --no-shell chromium)
  # On Linux, Playwright calls sudo for the browser's libraries.
  if [ "$(uname -s)" = Linux ] && ! is_root; then ask_before_sudo "${install[*]}"; fi
  "${install[@]}"
}

need_chromium() {
  if ! find_chromium >/dev/null; then
    if is_debian; then from_debian chromium; else from_playwright; fi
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

need_python_linters() {
  python_linters=$tools/python/bin
  [ -x "$python_linters/pip" ] || python3 -m venv "$tools/python"
  "$python_linters/pip" install --quiet --disable-pip-version-check ruff==0.17.8 mypy==2.5.0
}
