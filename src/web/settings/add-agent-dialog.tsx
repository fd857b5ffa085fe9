import { useNavigate } from '@tanstack/react-router';
import { useState } from 'react';
import { split } from 'shlex';
import { api, queryClient } from '../data/api.ts';
import { useCommand } from '../data/attempt.ts';
import { Button } from '../ui/button.tsx';
import { Dialog, type DialogControl } from '../ui/dialog.tsx';
import { Field, Input } from '../ui/fields.tsx';
import { InlineError } from '../ui/states.tsx';

export function AddAgentDialog({ onClose }: DialogControl) {
  const navigate = useNavigate();
  const [name, setName] = useState('');
  const [command, setCommand] = useState('');
  const add = useCommand(
    async () => {
      const added = await api.call('POST /providers', { body: { name: name.trim(), command: split(command) } });
      await queryClient.invalidateQueries({ queryKey: ['GET /providers'] });
      onClose();
      await navigate({ to: '/settings/{-$tab}', params: { tab: `provider-${added.name}` } });
    },
    { inline: true },
  );
  return (
    <Dialog
      title="Add an agent"
      description="Any program that speaks the Agent Client Protocol on its standard input and output."
      size="small"
      sticky
      onClose={onClose}
      onSubmit={() => add.mutate()}
      footer={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary" busy={add.isPending}>
            Add
          </Button>
        </>
      }
    >
      <Field label="Name">
        <Input required placeholder="my-agent" value={name} onChange={({ target }) => setName(target.value)} />
      </Field>
      <Field label="Command">
        <Input
          required
          className="font-mono text-xs"
          placeholder="my-agent --acp"
          value={command}
          onChange={({ target }) => setCommand(target.value)}
        />
      </Field>
      <InlineError error={add.error} />
    </Dialog>
  );
}
