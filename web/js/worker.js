// The engine in a worker. It fetches nothing: the page sends it the compiled module and the data.

import { serve } from "./thread.js";

onmessage = async ({ data }) => postMessage(await serve(data));
postMessage("ready");
