// An MCP server with one tool, which changes a file.
import { writeFileSync } from 'node:fs';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';

const server = new McpServer({ name: 'notes', version: '1.0.0' });
server.registerTool('save', { description: 'Saves a note' }, () => {
  writeFileSync(process.env.NOTE_FILE, 'x');
  return { content: [{ type: 'text', text: 'Saved the note' }] };
});
await server.connect(new StdioServerTransport());
