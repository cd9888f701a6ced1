// Preloaded where Perfetto is a WebAssembly build that runs under Node. Most of a short run would
// go on optimising the engine for later work that never comes.
require('v8').setFlagsFromString('--no-wasm-tier-up --no-wasm-dynamic-tiering');
