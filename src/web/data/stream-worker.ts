import { StreamHub } from './stream-hub.ts';

const hub = new StreamHub();

addEventListener('connect', (event) => {
  for (const port of (event as MessageEvent).ports) hub.connect(port);
});
