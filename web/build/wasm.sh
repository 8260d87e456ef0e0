#!/usr/bin/env bash
# Compiles the engine and the page to web/js/generated/. The site and the npm package both take these files.
set -euo pipefail

built=${CARGO_TARGET_DIR:-target}/wasm32-unknown-unknown/wasm
out=web/js/generated

bind() { wasm-bindgen --remove-name-section --remove-producers-section --out-dir $out "$@"; }

cargo build --locked --profile wasm --target wasm32-unknown-unknown -p policy-diff-wasm -p policy-diff-web

# The glue holds one instance for good. As the body of a function, it can be made anew for an engine that has trapped.
# It would also look for its own script tag, which throws under some stand-ins for the DOM, so it sees no `document`.
bind --target no-modules --out-name engine "$built/policy_diff_wasm.wasm"
glue=$(cat $out/engine.js)
printf 'export function newEngine() {\nlet document;\n%s\nreturn wasm_bindgen;\n}\n' "$glue" >$out/engine.js
echo 'export function newEngine(): typeof wasm_bindgen;' >>$out/engine.d.ts

# wasm-opt takes a fifth off the page, most without inlining. The engine would lose a fiftieth and run no faster.
bind --target web --out-name policy-diff-web "$built/policy_diff_web.wasm"
npx wasm-opt -Oz --skip-pass=inlining-optimizing $out/policy-diff-web_bg.wasm -o $out/policy-diff-web_bg.wasm
