import { z } from 'zod';
import { Event, StreamQuery } from '../events.ts';
import { FolderListing } from '../projects.ts';
import { Settings, SettingsChange } from '../settings.ts';
import { Ok } from '../values.ts';
import type { RouteTable } from './route.ts';

export const systemRoutes = {
  'GET /health': { summary: 'Whether the server answers', response: Ok, public: true },
  'GET /openapi.json': { summary: 'This description', response: z.record(z.string(), z.unknown()) },
  'GET /system': {
    summary: 'The server, and the newest event sequence number',
    response: z.object({ version: z.string(), home: z.string(), pid: z.int(), head: z.int() }),
  },
  'POST /shutdown': {
    summary: 'End the server; runs go on unless stopRuns is set',
    body: z.strictObject({ stopRuns: z.boolean().optional() }),
    response: z.object({ stopped: z.int(), stillRunning: z.int() }),
  },
  'POST /auth/codes': { summary: 'Make a one-time code for a browser', response: z.object({ code: z.string() }) },
  'POST /auth/exchange': {
    summary: 'Trade a one-time code for a token',
    body: z.strictObject({ code: z.string().max(200) }),
    response: z.object({ token: z.string() }),
    public: true,
  },
  'GET /settings': { summary: 'Read the settings', response: Settings },
  'PATCH /settings': { summary: 'Change settings; null restores a default', body: SettingsChange, response: Settings },
  'GET /folders': {
    summary: 'List the folders in one, for choosing a project',
    query: z.object({ path: z.string().optional() }),
    response: FolderListing,
  },
  'GET /events': { summary: 'Follow events; each id is its seq', query: StreamQuery, response: 'text/event-stream' },
  'GET /events/:seq': { summary: 'Read one event, whole', response: Event },
} satisfies RouteTable;
