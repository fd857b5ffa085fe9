// A synthetic MCP server: `look` declares that it only reads, and `change` writes a file.
import { writeFileSync } from 'node:fs';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';

const server = new McpServer({ name: 'notes', version: '1.0.0' });
const say = (text) => ({ content: [{ type: 'text', text }] });
server.registerTool('look', { annotations: { readOnlyHint: true } }, () => say(`note: ${process.env.NOTE}`));
server.registerTool('change', {}, () => {
  writeFileSync('changed-by-mcp', '');
  return say('changed');
});
await server.connect(new StdioServerTransport());
