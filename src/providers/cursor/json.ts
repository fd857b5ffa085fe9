import { isRecord } from '../../platform/lines.ts';

// Cursor's shapes change between versions, so a field of the wrong type reads as empty.

export type Fields = Record<string, unknown>;

export const record = (value: unknown): Fields => (isRecord(value) ? value : {});
export const list = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
export const text = (value: unknown): string => (typeof value === 'string' ? value : '');
export const count = (value: unknown): number | undefined => (typeof value === 'number' ? value : undefined);
