import { board } from './board.mjs';

for (const line of board()) {
  const isWrong = /\b1 \w+s\b/.test(line);
  console.log(isWrong ? `FAIL  ${line}  (a plural after 1)` : `ok    ${line}`);
  if (isWrong) process.exitCode = 1;
}
