import { z } from 'zod';
import { routes } from '../contracts/api/index.ts';
import type { Route } from '../contracts/api/route.ts';
import { ErrorInfo } from '../contracts/errors.ts';
import { Event } from '../contracts/events.ts';

const PARAMETER = /:(\w+)/g;

/** The API's description, made from the same table as its handlers. */
export function openApiDocument(version: string): Record<string, unknown> {
  const schemas: Record<string, unknown> = {};
  const describe = (schema: z.ZodType, io: 'input' | 'output' = 'output') => {
    const override = ({ jsonSchema }: { jsonSchema: { additionalProperties?: unknown } }) => {
      // Replies may gain fields.
      if (io === 'output' && jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
    };
    const json = JSON.stringify(z.toJSONSchema(z.object({ value: schema }), { io, unrepresentable: 'any', override }));
    const { $defs, properties } = JSON.parse(json.replaceAll('#/$defs/', '#/components/schemas/'));
    Object.assign(schemas, $defs);
    return properties.value as unknown;
  };
  const json = (schema: unknown) => ({ 'application/json': { schema } });
  const refusal = { description: 'A refusal', content: json(describe(z.object({ error: ErrorInfo }))) };
  describe(Event);

  const paths: Record<string, Record<string, unknown>> = {};
  for (const [key, route] of Object.entries<Route>(routes)) {
    const [method = '', pattern = ''] = key.split(' ');
    const inPath = [...pattern.matchAll(PARAMETER)].map(([, name]) => ({
      name,
      in: 'path',
      required: true,
      schema: { type: 'string' },
    }));
    const inQuery = Object.entries<z.ZodType>(route.query?.shape ?? {}).map(([name, field]) => ({
      name,
      in: 'query',
      required: !field.safeParse(undefined).success,
      schema: describe(field),
    }));
    const content = typeof route.response === 'string' ? { [route.response]: {} } : json(describe(route.response));
    const path = `/api${pattern.replace(PARAMETER, '{$1}')}`;
    paths[path] = {
      ...paths[path],
      [method.toLowerCase()]: {
        summary: route.summary,
        parameters: [...inPath, ...inQuery],
        requestBody: route.body && { content: json(describe(route.body, 'input')) },
        responses: { 200: { description: 'Success', content }, default: { $ref: '#/components/responses/Refusal' } },
        security: route.public ? [] : undefined,
      },
    };
  }
  return {
    openapi: '3.1.0',
    info: { title: 'Signalbox', version },
    security: [{ token: [] }],
    paths,
    components: {
      schemas,
      responses: { Refusal: refusal },
      securitySchemes: { token: { type: 'http', scheme: 'bearer' } },
    },
  };
}
