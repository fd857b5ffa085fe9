const { spawn } = require('node:child_process');
const fs = require('node:fs');
const { dirname, resolve } = require('node:path');

const linesOf = (text) => (text ? text.replace(/\n$/, '').split('\n') : []);
const notFound = (path) => ({ fileNotFound: { path } });

function replaceFile(path, after) {
  const before = fs.existsSync(path) ? fs.readFileSync(path, 'utf8') : undefined;
  fs.mkdirSync(dirname(path), { recursive: true });
  fs.writeFileSync(path, after);
  const [removed, added] = [linesOf(before), linesOf(after)];
  const diffString = [
    before === undefined ? '--- /dev/null' : `--- a/${path}`,
    `+++ b/${path}`,
    `@@ -1,${removed.length} +1,${added.length} @@`,
    ...removed.map((line) => `-${line}`),
    ...added.map((line) => `+${line}`),
  ].join('\n');
  const counts = { linesAdded: added.length, linesRemoved: removed.length };
  return {
    success: { path, ...counts, diffString, afterFullFileContent: after, message: `Wrote contents to ${path}` },
  };
}

function editFile(path, { from, to }) {
  if (!fs.existsSync(path)) return notFound(path);
  const before = fs.readFileSync(path, 'utf8');
  if (!before.includes(from)) return { error: { path, error: 'The text to replace was not found.' } };
  const after = before.replace(from, () => to);
  return replaceFile(path, after);
}

function deleteFile(path) {
  if (!fs.existsSync(path)) return notFound(path);
  fs.rmSync(path);
  return { success: { path, deletedFile: path } };
}

function readFile(path) {
  if (!fs.existsSync(path)) return notFound(path);
  const content = fs.readFileSync(path, 'utf8');
  return { success: { path, content, totalLines: linesOf(content).length } };
}

function runShell(command) {
  const child = spawn('/bin/sh', ['-c', command], { stdio: ['ignore', 'pipe', 'pipe'] });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => {
      output[name] += text;
    });
  }
  return new Promise((done) => {
    child.on('close', (exitCode) =>
      done({ [exitCode === 0 ? 'success' : 'failure']: { command, exitCode, ...output } }),
    );
  });
}

/** The call that a step stands for, or undefined if it is not a tool. */
function toolFor(step, { deny, force }) {
  const path = resolve(step.write ?? step.edit ?? step.delete ?? step.read ?? '.');
  const writing = (run) => (deny.includes('Write(**)') ? () => ({ permissionDenied: { path } }) : run);
  if (step.write) {
    const content = step.content ?? '';
    return { kind: 'edit', args: { path, streamContent: content }, run: writing(() => replaceFile(path, content)) };
  }
  if (step.edit)
    return { kind: 'edit', args: { path, streamContent: step.to }, run: writing(() => editFile(path, step)) };
  if (step.delete) return { kind: 'delete', args: { path }, run: writing(() => deleteFile(path)) };
  if (step.read) return { kind: 'read', args: { path }, run: () => readFile(path) };
  if (step.shell) {
    const command = step.shell;
    const denied = deny.includes('Shell(*)') || deny.includes(`Shell(${command.split(' ')[0]})`);
    const refusal = denied ? 'permissionDenied' : !force && 'rejected';
    return { kind: 'shell', args: { command }, run: () => (refusal ? { [refusal]: { command } } : runShell(command)) };
  }
  if (step.todos) {
    const todos = step.todos.map(({ content, status = 'pending' }, index) => ({
      id: String(index),
      content,
      status: `TODO_STATUS_${status.toUpperCase()}`,
    }));
    return { kind: 'updateTodos', args: { todos }, run: () => ({ success: { todos } }) };
  }
  return step.tool && { kind: step.tool, args: step.args ?? {}, run: () => step.result ?? { success: {} } };
}

module.exports = { toolFor };
