import { readFileSync } from 'node:fs';

function status(late) {
  return late === 0 ? 'On time' : 'Delayed';
}

export function board() {
  const departures = JSON.parse(readFileSync(new URL('departures.json', import.meta.url), 'utf8'));
  return departures.map(({ time, to, late }) => `${time}  ${to.padEnd(14)}${status(late)}`);
}
