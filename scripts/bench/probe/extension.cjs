// Runs beside us in the extension host. On each GET it reports what happened there since the last.
const fs = require('node:fs');
const http = require('node:http');
const Module = require('node:module');
const os = require('node:os');
const path = require('node:path');
const { monitorEventLoopDelay } = require('node:perf_hooks');

let activationMs = 0;

/** Times the loading of our extension, which starts after this one, and its `activate`. */
function timeActivation() {
  const timed = (work) => {
    const start = performance.now();
    const value = work();
    activationMs += performance.now() - start;
    return value;
  };
  const load = Module._load;
  Module._load = (request, ...rest) => {
    if (!/session-registry.*extension\.js$/.test(request)) return load(request, ...rest);
    const { activate } = timed(() => load(request, ...rest));
    return { activate: (context) => timed(() => activate(context)) };
  };
}

exports.activate = () => {
  timeActivation();
  const delays = monitorEventLoopDelay({ resolution: 1 });
  delays.enable();
  const server = http.createServer((_request, response) => {
    response.end(JSON.stringify({ activationMs, blockedMs: delays.max / 1e6 }));
    delays.reset();
  });
  server.listen(0, '127.0.0.1', () =>
    fs.writeFileSync(path.join(os.homedir(), 'probe-port'), String(server.address().port)),
  );
};
