import '@xterm/xterm/css/xterm.css';
import { FitAddon } from '@xterm/addon-fit';
import { type ITheme, Terminal } from '@xterm/xterm';
import { useEffect, useEffectEvent, useRef, useState } from 'react';
import { followTerminal } from '../../client/follow-terminal.ts';
import type { TerminalKind } from '../../contracts/terminals.ts';
import { api } from '../data/api.ts';
import { showError } from '../data/attempt.ts';
import { theme } from '../lib/theme.ts';

interface TerminalViewProps {
  id: string;
  kind: TerminalKind;
  label: string;
  onEnded: (exitCode: number | undefined) => void;
}

/** xterm takes plain colours, so the page's own are read from its styles. */
function coloursOf(element: HTMLElement): ITheme {
  const { backgroundColor: background, color } = getComputedStyle(element);
  const selectionBackground = color.replace(/^rgb\((.*)\)$/, 'rgba($1, 0.25)');
  return { background, foreground: color, cursor: color, cursorAccent: background, selectionBackground };
}

/** A task's shell, or its preview's log, which takes no input. */
export function TerminalView({ id, kind, label, onEnded }: TerminalViewProps) {
  const frame = useRef<HTMLElement>(null);
  const screen = useRef<HTMLDivElement>(null);
  const [lost, setLost] = useState(false);
  const ended = useEffectEvent(onEnded);

  useEffect(() => {
    const [outer, inner] = [frame.current, screen.current];
    if (!outer || !inner) return;
    const isLog = kind === 'preview';
    const terminal = new Terminal({
      fontFamily: getComputedStyle(outer).fontFamily,
      fontSize: 12,
      lineHeight: 1.25,
      scrollback: 10_000,
      theme: coloursOf(outer),
      minimumContrastRatio: 4.5,
      convertEol: isLog,
      disableStdin: isLog,
      cursorInactiveStyle: isLog ? 'none' : 'outline',
    });
    const fit = new FitAddon();
    terminal.loadAddon(fit);
    terminal.open(inner);
    fit.fit();
    terminal.attachCustomKeyEventHandler((event) => {
      // The shell takes Tab and Escape, so the keyboard needs another way out.
      if (event.key !== 'Escape' || !event.shiftKey) return !isLog;
      if (event.type === 'keydown') outer.focus();
      return false;
    });

    let replaying = 0;
    const link = followTerminal(api, {
      id,
      kind,
      connect: (path) => new WebSocket(location.origin.replace(/^http/, 'ws') + path),
      onLost: () => setLost(true),
      onOutput(data, replay) {
        setLost(false);
        if (replay) replaying++;
        // The full reset goes through the same queue as the output that it must follow.
        terminal.write(replay ? `\u001bc${data}` : data, () => replay && replaying--);
      },
    });
    link.ended.then((end) => end && ended(end.exitCode), showError);
    // Old queries in the scrollback make xterm answer, and those answers would be typed into the shell.
    terminal.onData((data) => (replaying > 0 && data.startsWith('\u001b') ? undefined : link.write(data)));
    if (!isLog) {
      link.resize(terminal);
      terminal.onResize(link.resize);
      // The shell has one size: that of the window which was used last.
      terminal.textarea?.addEventListener('focus', () => link.resize(terminal));
      if (!document.activeElement?.matches('[role=tab]:focus-visible')) terminal.focus();
    }

    const resizes = new ResizeObserver(() => fit.fit());
    resizes.observe(inner);
    const recolour = () =>
      requestAnimationFrame(() => {
        terminal.options.theme = coloursOf(outer);
      });
    const scheme = matchMedia('(prefers-color-scheme: dark)');
    scheme.addEventListener('change', recolour);
    const unsubscribe = theme.subscribe(recolour);
    return () => {
      unsubscribe();
      scheme.removeEventListener('change', recolour);
      resizes.disconnect();
      link.close();
      terminal.dispose();
    };
  }, [id, kind]);

  return (
    <section
      ref={frame}
      aria-label={label}
      tabIndex={-1}
      className="relative isolate min-h-0 flex-1 bg-sunken font-mono text-ink outline-none"
    >
      <div
        ref={screen}
        className="absolute inset-y-2 right-0 left-3 overflow-hidden [&_.xterm-viewport]:bg-transparent!"
      />
      {lost && (
        <p
          role="status"
          className="absolute top-2 right-4 z-20 rounded-md border bg-raised px-2 font-sans text-warning"
        >
          Reconnecting…
        </p>
      )}
    </section>
  );
}
