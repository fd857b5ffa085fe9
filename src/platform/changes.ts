type Change<Value> = { [Key in keyof Value]?: Value[Key] | null };

/** Applies a change in which a field that is left out stays, and `null` clears it. */
export function withChange<Value extends object>(value: Value, change: Change<Value>): Value {
  const given = Object.entries(change).filter(([, field]) => field !== undefined);
  const merged = Object.entries({ ...value, ...Object.fromEntries(given) });
  return Object.fromEntries(merged.filter(([, field]) => field !== null && field !== undefined)) as Value;
}
