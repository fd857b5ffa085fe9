import clsx from 'clsx';
import { Check, Copy } from 'lucide-react';
import { lazy, type ReactNode, Suspense, useState } from 'react';
import { toast } from 'sonner';
import { IconButton } from './button.tsx';

const ColouredCode = lazy(() => import('./coloured-code.tsx'));

export async function copyText(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    toast.error('The browser does not allow copying here.', { description: text.slice(0, 500) });
    return false;
  }
}

export function CopyButton({ text, label = 'Copy', className }: { text: string; label?: string; className?: string }) {
  const [copied, setCopied] = useState(false);
  async function copy() {
    setCopied(await copyText(text));
    setTimeout(() => setCopied(false), 1500);
  }
  return (
    <IconButton icon={copied ? Check : Copy} label={copied ? 'Copied' : label} className={className} onClick={copy} />
  );
}

export function CopyCommand({ command }: { command: string }) {
  return (
    <div className="flex w-full items-center gap-2 rounded-lg border bg-sunken py-1 pr-1 pl-3 text-left">
      <code className="min-w-0 flex-1 font-mono text-xs wrap-anywhere">{command}</code>
      <CopyButton text={command} label="Copy command" />
    </div>
  );
}

/** A box of limited height, which the keyboard can scroll too. */
export function ScrollBox({ className, children }: { className?: string; children: ReactNode }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must take the focus
    <div tabIndex={0} className={clsx('overflow-auto', className)}>
      {children}
    </div>
  );
}

export function CodeBlock({ text, language, className }: { text: string; language?: string; className?: string }) {
  return (
    <figure className="group/code relative rounded-lg border bg-sunken">
      <ScrollBox className="max-h-96 rounded-lg">
        <pre className={clsx('px-3 py-2 font-mono text-xs whitespace-pre-wrap wrap-anywhere', className)}>
          {language ? (
            <Suspense fallback={text}>
              <ColouredCode text={text} language={language} />
            </Suspense>
          ) : (
            text
          )}
        </pre>
      </ScrollBox>
      <CopyButton
        text={text}
        className="absolute top-0.5 right-0.5 bg-sunken opacity-0 group-hover/code:opacity-100 focus-visible:opacity-100"
      />
    </figure>
  );
}

export function InlineCode({ children }: { children: string }) {
  return <code className="rounded bg-hover px-1 py-px font-mono text-xs text-ink">{children}</code>;
}

/** Text in which backticks mark code. What the server says goes in a `Message` instead. */
export function WithCode({ text }: { text: string }) {
  return [...text.matchAll(/`([^`\n]+)`|[^`]+|`/g)].map(({ 0: whole, 1: code, index }) =>
    code ? <InlineCode key={index}>{code}</InlineCode> : whole,
  );
}
