#!/usr/bin/env bash
# Compiles the engine to web/js/generated/. Trunk cannot: it has no way to ask for the reset function,
# with which the JavaScript side replaces an instance that has trapped.
# usage: web/build/engine.sh CARGO_PROFILE WASM_OPT_LEVEL
set -euo pipefail

out=web/js/generated
cargo build --locked -p policy-diff-wasm --profile "$1" --target wasm32-unknown-unknown
wasm-bindgen --target web --omit-default-module-path --experimental-reset-state-function --out-dir $out --out-name engine \
  "${CARGO_TARGET_DIR:-target}/wasm32-unknown-unknown/$1/policy_diff_wasm.wasm"
# Copies of one generic function gzip well if they stay whole and side by side.
wasm-opt "$2" --skip-pass=inlining-optimizing --reorder-functions-by-name --debuginfo --strip-dwarf --strip-producers \
  --enable-bulk-memory --enable-nontrapping-float-to-int $out/engine_bg.wasm -o $out/engine_bg.wasm
node web/build/split.js
