import { pathToFileURL } from 'node:url';
import type { AgentCapabilities, ContentBlock, McpServer } from '@agentclientprotocol/sdk';
import { TASK_MCP_SERVER } from '../../contracts/task-access.ts';
import type { ExecuteOptions, SessionOptions } from '../provider.ts';

function pairs(values: Record<string, string> = {}) {
  return Object.entries(values).map(([name, value]) => ({ name, value }));
}

/** `left` names the servers that this agent has no way to reach. */
export function mcpServersFor(
  servers: SessionOptions['mcpServers'],
  { mcpCapabilities }: AgentCapabilities,
): { mcpServers: McpServer[]; left: string[] } {
  const mcpServers: McpServer[] = [];
  const left: string[] = [];
  for (const [name, server] of Object.entries(servers ?? {})) {
    if ('command' in server) {
      mcpServers.push({ name, command: server.command, args: server.args ?? [], env: pairs(server.env) });
    } else if (mcpCapabilities?.http) {
      mcpServers.push({ type: 'http', name, url: server.url, headers: pairs(server.headers) });
    } else if (name !== TASK_MCP_SERVER) {
      left.push(name);
    }
  }
  return { mcpServers, left };
}

/** Every agent takes a link to a file, so that stands in for an image where it must. */
export function promptFor({ prompt, images = [] }: ExecuteOptions, capabilities: AgentCapabilities): ContentBlock[] {
  const blocks = images.map(
    ({ name, mediaType: mimeType, data, path }): ContentBlock =>
      capabilities.promptCapabilities?.image
        ? { type: 'image', mimeType, data }
        : { type: 'resource_link', name, mimeType, uri: pathToFileURL(path).href },
  );
  return [{ type: 'text', text: prompt }, ...blocks];
}
