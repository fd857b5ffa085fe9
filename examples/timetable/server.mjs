import { createServer } from 'node:http';
import { board } from './board.mjs';

const port = process.env.PORT ?? 3000;
createServer((request, response) => {
  console.log(request.method, request.url);
  response.writeHead(200, { 'content-type': 'text/plain' }).end(['DEPARTURES', '', ...board()].join('\n'));
}).listen(port, '127.0.0.1', () => console.log(`The board is at http://localhost:${port}`));
