// The OpenAPI document, made from the routes' own schemas. Run as a program, it rewrites the file.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import swagger from '@fastify/swagger';
import { jsonSchemaTransform } from 'fastify-type-provider-zod';
import { API_VERSIONS, ErrorBody } from '../../bridge/src/contract/common.ts';
import { shapeOf } from './bad-values.ts';
import { idleServer } from './route-table.ts';

export const OPENAPI_FILE = join(import.meta.dirname, '../../docs/openapi.json');

const REFUSAL = { $ref: '#/components/responses/Refusal' };

export async function openApiText(): Promise<string> {
  const server = await idleServer((idle) =>
    idle.register(swagger, {
      openapi: {
        openapi: '3.1.0',
        info: { title: 'Codex Bridge', version: String(API_VERSIONS.min) },
        security: [{ token: [] }],
        components: {
          securitySchemes: { token: { type: 'http', scheme: 'bearer' } },
          responses: {
            Refusal: {
              description: 'A refusal',
              content: { 'application/json': { schema: shapeOf(ErrorBody) as object } },
            },
          },
        },
      },
      transform: jsonSchemaTransform,
    }),
  );
  const { paths, ...head } = server.swagger();
  // One line for each operation keeps the file small, and a diff names the routes that changed.
  const entries = Object.entries(paths ?? {}).map(([path, operations]) => {
    const lines = Object.entries<{ responses: object }>(operations).map(([method, operation]) => {
      const responses = { ...operation.responses, default: REFUSAL };
      return `"${method}":${JSON.stringify({ ...operation, responses, ...(path === '/live' && { security: [] }) })}`;
    });
    return `"${path}":{\n${lines.join(',\n')}\n}`;
  });
  return `${JSON.stringify(head).slice(0, -1)},"paths":{\n${entries.toSorted().join(',\n')}\n}}\n`;
}

if (import.meta.main) writeFileSync(OPENAPI_FILE, await openApiText());
