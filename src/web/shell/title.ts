import { useEffect } from 'react';
import { createStore } from '../lib/store.ts';

export const pageTitle = createStore('');

/** Names the browser tab while the caller is shown. */
export function usePageTitle(title: string): void {
  useEffect(() => {
    pageTitle.set(title);
    return () => pageTitle.set('');
  }, [title]);
}
