import type { ComponentType } from 'react';

/** Renders a fixed list of components, all with the same props. */
export function Each<Props extends object>({ of, props }: { of: ComponentType<Props>[]; props: Props }) {
  // biome-ignore lint/suspicious/noArrayIndexKey: the list never changes
  return of.map((Component, index) => <Component key={index} {...props} />);
}
