#!/usr/bin/env bash
# Compiles the engine and the page to web/js/generated/. The site and the npm package both take these files.
set -euo pipefail

built=${CARGO_TARGET_DIR:-target}/wasm32-unknown-unknown/wasm
out=web/js/generated
steps=web/build/shrink

# The skipped passes make the file smaller and its gzip larger, but inlining pays for the smallest functions.
# The lowest addresses are the far end of the stack.
shrink() {
  node $steps/drop-panic-messages.js "$1"
  npx wasm-opt "$1" -Oz --inlining --one-caller-inline-max-function-size=12 -Oz \
    --skip-pass={inlining-optimizing,local-cse,memory-packing,merge-similar-functions} \
    --low-memory-unused --debuginfo -o "$1"
  node $steps/spell-alike.js "$1"
  node $steps/name-by-likeness.js "$1"
  npx wasm-opt "$1" --reorder-functions-by-name --strip-debug --strip-producers -o "$1"
}

finish_engine() {
  wasm-bindgen --target no-modules --out-dir $out --out-name engine "$1"
  shrink $out/engine_bg.wasm
  # The glue holds one instance for good. As the body of a function, it can be made anew for an engine that has trapped.
  # It would also look for its own script tag, which throws under some stand-ins for the DOM, so it sees no `document`.
  local glue
  glue=$(cat $out/engine.js)
  printf 'export function newEngine() {\nlet document;\n%s\nreturn wasm_bindgen;\n}\n' "$glue" >$out/engine.js
  echo 'export function newEngine(): typeof wasm_bindgen;' >>$out/engine.d.ts
}

finish_page() {
  wasm-bindgen --target web --out-dir $out --out-name policy-diff-web "$1"
  shrink $out/policy-diff-web_bg.wasm
}

# wasm-opt is slow, so a step is skipped while neither its input nor these scripts have changed.
if_changed() {
  local step=$1 input=$2
  local stamp=$out/$step.stamp
  if [ -e "$stamp" ] && [ -z "$(find "$input" "$0" $steps -type f -newer "$stamp")" ]; then return; fi
  "$step" "$input"
  touch "$stamp"
}

cargo build --locked --profile wasm --target wasm32-unknown-unknown -p policy-diff-wasm -p policy-diff-web
if_changed finish_engine "$built/policy_diff_wasm.wasm"
if_changed finish_page "$built/policy_diff_web.wasm"
