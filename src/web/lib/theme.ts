import { stored } from './stored.ts';

export type Theme = 'system' | 'light' | 'dark';

export const theme = stored<Theme>('theme', 'system');

export function applyTheme(): void {
  document.documentElement.dataset.theme = theme.get();
}

export function toggleTheme(): void {
  const dark = theme.get() === 'system' ? matchMedia('(prefers-color-scheme: dark)').matches : theme.get() === 'dark';
  theme.set(dark ? 'light' : 'dark');
}
