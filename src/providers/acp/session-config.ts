import { z } from 'zod';
import { ThinkingLevel } from '../../contracts/models.ts';
import type { ModelCatalog } from '../provider.ts';

const description = z.string().nullish();
const Choice = z.object({ value: z.string(), name: z.string().nullish(), description });

const Select = z.object({
  id: z.string(),
  category: z.string().nullish(),
  currentValue: z.string().nullish(),
  options: z
    .array(z.union([Choice, z.object({ options: z.array(Choice) })]))
    .transform((entries) => entries.flatMap((entry) => ('options' in entry ? entry.options : entry))),
});
type Select = z.infer<typeof Select>;

/** `models` is the older form of the catalog, which is outside the SDK's schema. */
const Advertised = z.object({
  configOptions: z.array(z.unknown()).nullish(),
  models: z
    .object({
      currentModelId: z.string().nullish(),
      availableModels: z.array(z.object({ modelId: z.string(), name: z.string().nullish(), description })),
    })
    .nullish(),
  modes: z.object({ currentModeId: z.string() }).nullish(),
});

/** What a session advertises and is set to, as last told by the agent. */
export class SessionConfig {
  readonly catalog: ModelCatalog = { models: [] };
  mode: string | undefined;
  #selects: Select[] = [];

  /** Takes any reply or update that may carry options. */
  read(source: unknown): void {
    const { configOptions, models, modes } = Advertised.parse(source ?? {});
    if (configOptions) this.#selects = configOptions.flatMap((option) => Select.safeParse(option).data ?? []);
    const select = this.select('model');
    if (configOptions && select) {
      this.catalog.models = select.options.map((option) => toModel(option.value, option));
      this.catalog.current = select.currentValue || undefined;
    } else if (models) {
      this.catalog.models = models.availableModels.map((model) => toModel(model.modelId, model));
      this.catalog.current = models.currentModelId || undefined;
    }
    this.mode = modes?.currentModeId ?? this.select('mode')?.currentValue ?? this.mode;
  }

  select(category: 'model' | 'mode' | 'thought_level'): Select | undefined {
    const named = this.#selects.find((select) => select.id === category);
    return named ?? this.#selects.find((select) => select.category === category);
  }
}

function toModel(id: string, { name, description }: Omit<z.infer<typeof Choice>, 'value'>) {
  return { id, name: name || id, description: description ?? undefined };
}

const OFF = ['off', 'none', 'minimal'];

/** The offered value for a level: itself, or else the nearest, the lower one first. */
export function nearestThoughtLevel(
  level: ThinkingLevel,
  offered: string[],
): { value: string; exact: boolean } | undefined {
  const levels = ThinkingLevel.options;
  const distance = (other: ThinkingLevel) => Math.abs(levels.indexOf(other) - levels.indexOf(level));
  for (const candidate of levels.toSorted((a, b) => distance(a) - distance(b))) {
    const value = (candidate === 'off' ? OFF : [candidate]).find((name) => offered.includes(name));
    if (value) return { value, exact: candidate === level };
  }
  return undefined;
}
