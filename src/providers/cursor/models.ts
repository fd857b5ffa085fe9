import type { ModelDefinition } from '../../contracts/models.ts';
import type { ModelCatalog } from '../provider.ts';

const ROW = /^([a-z0-9][\w.:/[\]=,-]*)(?: +- +(.+))?$/i;
const MARKS = /(?: *\((?:default|current)(?:, *(?:default|current))?\))+$/;

/** Reads the model list, once its escape codes are gone. */
export function parseModels(output: string): ModelCatalog {
  const models = new Map<string, ModelDefinition>();
  let current: string | undefined;
  const listing = output.slice(Math.max(0, output.indexOf('Available models')));
  for (const line of listing.split('\n').map((text) => text.trim())) {
    const [, id, label] = ROW.exec(line.replace(MARKS, '')) ?? [];
    if (!id || /[.:]$/.test(id)) continue;
    const name = label?.replace(/\s+/g, ' ') ?? id;
    models.set(id, { id, name, ...(/(?<!no[n ]?-?)thinking/i.test(`${id} ${name}`) && { thinking: true }) });
    if (MARKS.exec(line)?.[0].includes('current')) current = id;
  }
  return { models: [...models.values()], ...(current && { current }) };
}

/** Words that tell apart the settings of one model, or only name its maker. */
const SETTING =
  /^(claude|cursor|thinking|fast|none|minimal|low|medium|high|xhigh|extra|max|no|zdr|preview|\d+[km]|\d{8})$/;

interface Identity {
  words: string[];
  version: string;
}

function identityOf(name: string): Identity {
  const parts = (
    name
      .toLowerCase()
      .replace(/\[.*/s, '')
      .match(/[a-z0-9]+/g) ?? []
  ).filter((part) => !SETTING.test(part));
  return {
    words: parts.filter((part) => !/^\d/.test(part)).sort(),
    version: parts.filter((part) => /^\d/.test(part)).join('.'),
  };
}

const identitiesOf = ({ id, name }: ModelDefinition) => [identityOf(id), identityOf(name)];

/** Cursor reports a display name that need not be the list's label, so doubt counts as the same model. */
export function isAnotherModel(reported: string, selectedId: string, models: readonly ModelDefinition[]): boolean {
  if (selectedId === 'auto') return false;
  const said = identityOf(reported.slice(0, 200));
  const isSaid = ({ words, version }: Identity) => version === said.version && words.join() === said.words.join();
  const selected = identitiesOf(models.find(({ id }) => id === selectedId) ?? { id: selectedId, name: selectedId });
  if (selected.some(isSaid)) return false;
  if (isSaid(identityOf('auto')) || models.flatMap(identitiesOf).some(isSaid)) return true;
  return selected.every(
    ({ words, version }) =>
      version && said.version && (version !== said.version || !words.some((word) => said.words.includes(word))),
  );
}
