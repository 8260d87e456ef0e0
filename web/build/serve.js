// Serves dist/ and examples/ on the port given, or on a free one if that is taken.

import { files, listen } from "./static-server.js";

const site = files({ "/examples/": "examples", "/": "dist" });
const { origin } = await listen(site, Number(process.argv[2])).catch((error) => {
  if (error.code !== "EADDRINUSE") throw error;
  return listen(site, 0);
});
console.log(`policy-diff is at ${origin}/\nThe example portal is at ${origin}/examples/portal/\nCtrl-C stops it.`);
