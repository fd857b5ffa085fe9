import './styles.css';
import { QueryClientProvider } from '@tanstack/react-query';
import { RouterProvider } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { createRoot } from 'react-dom/client';
import { api, queryClient } from './data/api.ts';
import { codeInAddress, signIn, token } from './data/sign-in.ts';
import { connection } from './data/stream.ts';
import { applyTheme, theme } from './lib/theme.ts';
import { router } from './routes.tsx';
import { CrashPage, SignedOutPage } from './shell/fallback-pages.tsx';
import { TooltipProvider } from './ui/tooltip.tsx';

const root = createRoot(document.getElementById('root') as HTMLElement);

function show(page: ReactNode): void {
  root.render(
    <QueryClientProvider client={queryClient}>
      <TooltipProvider delayDuration={500}>{page}</TooltipProvider>
    </QueryClientProvider>,
  );
}

async function start(): Promise<void> {
  const entry = await signIn();
  if (entry === 'signed-in') {
    show(<RouterProvider router={router} />);
    connection.subscribe(() => connection.get() === 'refused' && show(<SignedOutPage linkUsed={false} />));
  } else show(<SignedOutPage linkUsed={entry === 'link-used'} />);

  // A sign-in in another tab, or a link pasted into this one, lets a page that is shut out in.
  const shutOut = () => entry !== 'signed-in' || connection.get() === 'refused';
  token.subscribe(() => shutOut() && token.get() !== api.connection.token && location.reload());
  addEventListener('hashchange', () => codeInAddress() && location.reload());
}

applyTheme();
theme.subscribe(applyTheme);
start().catch((error: unknown) =>
  show(
    <main className="flex h-dvh">
      <CrashPage error={error} />
    </main>,
  ),
);
