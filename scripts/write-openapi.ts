import { writeFileSync } from 'node:fs';
import { version } from '../package.json';
import { openApiDocument } from '../src/server/openapi.ts';

writeFileSync('docs/openapi.json', `${JSON.stringify(openApiDocument(version), null, 2)}\n`);
