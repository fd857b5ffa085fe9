import { Children, type ComponentProps, isValidElement, memo, type ReactNode } from 'react';
import { type Components, Streamdown } from 'streamdown/core';
import { CodeBlock, ScrollBox } from './code.tsx';

/** A link that came from an agent. Anything but a web or mail address stays text. */
export function OutsideLink({ href, children }: Pick<ComponentProps<'a'>, 'href' | 'children'>) {
  if (!href || !/^(https?:\/\/|mailto:)/i.test(href)) return <span>{children}</span>;
  return (
    <a href={href} title={href} target="_blank" rel="noreferrer noopener" className="text-accent underline">
      {children}
    </a>
  );
}

function textOf(node: ReactNode): string {
  return Children.toArray(node)
    .map((child) => (isValidElement<{ children?: ReactNode }>(child) ? textOf(child.props.children) : String(child)))
    .join('');
}

function languageOf(code: ReactNode): string | undefined {
  if (!isValidElement<{ className?: string }>(code)) return undefined;
  return code.props.className?.match(/language-(\S+)/)?.[1]?.toLowerCase();
}

const PLAIN = ['p', 'ul', 'ol', 'li', 'hr', 'strong', 'blockquote', 'code', 'thead', 'tbody', 'tr', 'th', 'td'];

const components: Components = {
  ...Object.fromEntries(PLAIN.map((tag) => [tag, tag])),
  h1: 'h3',
  h2: 'h3',
  h3: 'h4',
  h4: 'h4',
  h5: 'h4',
  h6: 'h4',
  a: ({ href, children }) => <OutsideLink href={href}>{children}</OutsideLink>,
  // Loading an image would tell its host whatever the agent put in the address.
  img: ({ src, alt }) => <OutsideLink href={src}>[image{alt && `: ${alt}`}]</OutsideLink>,
  input: ({ checked }) => <span>{checked ? '☑' : '☐'}</span>,
  pre: ({ children }) => <CodeBlock text={textOf(children).replace(/\n$/, '')} language={languageOf(children)} />,
  table: ({ children }) => (
    <ScrollBox className="my-2.5">
      <table>{children}</table>
    </ScrollBox>
  ),
};

const NO_PLUGINS: [] = [];

/** Untrusted Markdown. With no plugin to parse HTML, HTML stays text. */
export const Markdown = memo(function Markdown({ text, streaming = false }: { text: string; streaming?: boolean }) {
  return (
    <Streamdown
      className="markdown space-y-0"
      components={components}
      rehypePlugins={NO_PLUGINS}
      parseIncompleteMarkdown={streaming}
      controls={false}
    >
      {text}
    </Streamdown>
  );
});
