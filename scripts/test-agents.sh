#!/bin/sh
# Runs test/agents: real ACP agents against a scripted model API, with no network but loopback.
# Needs Linux, unshare and ip. Arguments go to vitest.
set -eu
cd "$(dirname "$0")/.."
PATH="$PATH:/usr/sbin:/sbin"

if ! command -v ip >/dev/null || ! unshare --map-root-user --net true; then
  echo 'The real agents need a network namespace (unshare and ip), so their tests did not run.' >&2
  [ -z "${CI:-}" ] || exit 1
  exit 0
fi

agents="$(.ci/install-agents)"
exec env -i PATH="$PATH" CI="${CI:-}" NO_COLOR="${NO_COLOR:-}" ALL_SUITES=1 AGENTS_BIN="$agents" \
  unshare --map-root-user --net \
  sh -c 'ip link set lo up && exec node_modules/.bin/vitest run test/agents "$@"' sh "$@"
