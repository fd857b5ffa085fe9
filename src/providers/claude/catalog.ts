import type { ModelInfo } from '@anthropic-ai/claude-agent-sdk';
import type { ModelDefinition, ThinkingLevel } from '../../contracts/models.ts';

const LONG_CONTEXT = /\[\w+\]$/;

function fullId({ value, resolvedModel = value }: ModelInfo): string {
  return LONG_CONTEXT.test(resolvedModel) ? resolvedModel : resolvedModel + (LONG_CONTEXT.exec(value)?.[0] ?? '');
}

/** One entry for each model, under its short name. Its full id, and `default` where that means it, are aliases. */
export function toDefinitions(models: ModelInfo[]): ModelDefinition[] {
  const named = models.toSorted((a, b) => Number(a.value === 'default') - Number(b.value === 'default'));
  return named
    .filter((model) => model === named.find((other) => fullId(other) === fullId(model)))
    .map((model) => {
      const names = named.filter((other) => fullId(other) === fullId(model)).map(({ value }) => value);
      return {
        id: model.value,
        name: model.displayName,
        description: model.description,
        aliases: [...new Set([fullId(model), ...names])].filter((id) => id !== model.value),
        thinking: Boolean(model.supportsEffort || model.supportsAdaptiveThinking),
      };
    });
}

/** An alias lets Claude Code pick another model when the first is refused; a full id does not. */
export function resolveAlias(models: ModelInfo[], id: string): string {
  const model = models.find(({ value }) => value === id);
  return model ? fullId(model) : id;
}

/** Without what clouds, gateways and releases add around the name of one model. */
function bareName(id: string): string {
  return id
    .toLowerCase()
    .replace(LONG_CONTEXT, '')
    .replace(/^.*(\/|anthropic\.)/, '')
    .replace(/-v\d+(:\d+)?$/, '')
    .replace(/[-@](\d{8}|latest)$/, '')
    .replaceAll('.', '-')
    .replace(/-0$/, '');
}

export function plainlyDiffers(selected: string | undefined, answered: string): boolean {
  // A Bedrock profile's ARN does not say which model is behind it.
  if (!selected || (selected.startsWith('arn:') && !selected.includes('claude'))) return false;
  return bareName(selected) !== bareName(answered);
}

/** Claude Code drops a level that a model lacks, and says nothing. */
export function thinkingWarning(models: ModelInfo[], id: string, level: ThinkingLevel): string | undefined {
  const model = models.find((each) => !plainlyDiffers(fullId(each), id));
  if (!model) return `Claude does not list ${id}, so thinking level "${level}" may have no effect on it.`;
  if (level === 'off') {
    const alwaysThinks = 'supportsThinkingOff' in model && model.supportsThinkingOff === false;
    return alwaysThinks ? `${id} can't switch thinking off, so it runs at its lowest level.` : undefined;
  }
  const levels = model.supportedEffortLevels ?? [];
  if (levels.includes(level)) return undefined;
  const offered = levels.length > 0 ? `It has: ${levels.join(', ')}.` : 'It has no levels.';
  return `${id} has no thinking level "${level}", so Claude chooses how much it thinks. ${offered}`;
}
