// What the stand-in shares with the test that installed it: files in the folder that it runs from.
const fs = require('node:fs');
const { join } = require('node:path');

const file = (name) => join(__dirname, name);
const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

function readJson(path, otherwise) {
  try {
    return JSON.parse(fs.readFileSync(path, 'utf8'));
  } catch {
    return otherwise;
  }
}

/** In a sandbox this folder can be read-only, and the turn must still run. */
function append(name, text) {
  try {
    fs.appendFileSync(file(name), text);
  } catch (error) {
    if (error.code !== 'EROFS' && error.code !== 'EACCES') throw error;
  }
}

const log = (name, entry) => append(name, `${JSON.stringify(entry)}\n`);

/** 0 for the first caller, 1 for the next, and so on up to `last`, also when they run at once. */
function takeNumber(id, last) {
  for (let number = 0; number < last; number++) {
    try {
      fs.writeFileSync(file(`taken-${id}-${number}`), '', { flag: 'wx' });
      return number;
    } catch (error) {
      if (error.code !== 'EEXIST') throw error;
    }
  }
  return last;
}

/** Gives up when the test's files are gone, so that a failed test leaves nothing behind. */
async function waitUntil(condition, pause) {
  for (let waited = 0; !condition(); waited += pause) {
    if (waited > 900_000 || !fs.existsSync(__dirname)) process.exit(70);
    await sleep(pause);
  }
}

function gate(name) {
  append(`reached-${encodeURIComponent(name)}`, '');
  return waitUntil(() => fs.existsSync(file(`released-${encodeURIComponent(name)}`)), 20);
}

/** Blocks while the pipe is full, so that nothing is lost at exit. */
function write(descriptor, text) {
  const bytes = Buffer.from(text);
  for (let offset = 0; offset < bytes.length; ) {
    try {
      offset += fs.writeSync(descriptor, bytes, offset);
    } catch (error) {
      if (error.code !== 'EAGAIN') process.exit(141);
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
}

function fail(message) {
  write(2, `${message}\n`);
  process.exit(1);
}

const config = readJson(file('config.json'));
const hang = () => waitUntil(() => false, 500);

module.exports = { append, config, fail, file, gate, hang, log, readJson, sleep, takeNumber, write };
