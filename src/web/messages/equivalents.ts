import { PERMISSIONS } from '../models/options.ts';

/** A tab of the task's page, a tab of Settings, the board or the profiles. */
export type Place = { taskTab: string; taskId?: string } | { settingsTab: string } | '/' | '/profiles';

export interface Equivalent {
  /** Takes the command's place in its sentence. Without any, the sentence says enough by itself. */
  words?: string;
  /** The words are the label of a button or a menu item. */
  isControl?: boolean;
  place?: Place;
}

const control = (words: string, place?: Place): Equivalent => ({ words, isControl: true, place });
const tab = (taskTab: string, words: string) => (taskId?: string) => ({ words, place: { taskTab, taskId } });
const settings = (settingsTab: string, label: string) => ({ words: `Settings → ${label}`, place: { settingsTab } });
const provider = (name = '') => settings(`provider-${name}`, name.charAt(0).toUpperCase() + name.slice(1));

const conversation = tab('conversation', 'the conversation');
const changes = tab('changes', 'the Changes tab');
const snapshots = tab('snapshots', 'the Snapshots tab');

const permissions = (mode?: string) => {
  const label = PERMISSIONS.find(({ value }) => value === mode)?.label;
  return label ? control(label) : control('Permissions');
};

/**
 * By the start of a `signalbox` command, or by an option. A function gets the word that follows.
 * Options that git or an agent might also print, such as `--force`, are left out: their words must stay as they are.
 */
const EQUIVALENTS: Record<string, Equivalent | ((next?: string) => Equivalent)> = {
  'task start': control('Start'),
  'task retry': control('Retry'),
  'task stop': control('Stop'),
  'task edit': control('Edit'),
  'task restore': control('Restore'),
  'task check': control('Run the check'),
  'task merge': control('Merge'),
  'task revert': control('Revert'),
  'task approve': control('Approve'),
  'task deny': control('Send back'),
  'task rebind': control('Move to another executor'),
  'task push': control('Open a pull request'),
  'task resolve': {},
  'task pull': {},
  'task list': { words: 'the board', place: '/' },
  'task show': conversation,
  'task send': conversation,
  'task answer': conversation,
  'task diff': changes,
  'task comment add': changes,
  'task comment list': changes,
  'task rewind': snapshots,
  'task snapshots': snapshots,
  'task race': tab('race', 'the Race tab'),
  'github start': control('Start from a pull request'),
  'auto on': control('Auto mode'),
  budget: settings('auto', 'Auto mode'),
  'provider resume': control('Resume', { settingsTab: 'auto' }),
  'provider enable': provider,
  'provider disable': provider,
  'provider set': { words: 'its settings' },
  'provider add': { words: 'Settings', place: { settingsTab: 'general' } },
  models: { words: 'the model picker' },
  profile: { words: 'Profiles', place: '/profiles' },
  'project set': settings('project', 'Project'),
  executor: settings('executors', 'Executors'),
  webhook: settings('webhook', 'Webhook'),
  'settings set editor': settings('general', 'General'),
  'settings set silenceTimeoutSeconds': settings('general', 'General'),
  'settings set agentProposals': settings('general', 'General'),
  '--exact-model': { words: 'a profile’s exact model option', place: '/profiles' },
  '--auto-fallback': { words: 'a profile’s fallback option', place: '/profiles' },
  '--max-turns': { words: 'a profile’s turn limit', place: '/profiles' },
  '--project': control('Add a project'),
  '--base': control('Base branch'),
  '--drop-unknown': control('Leave those dependencies out'),
  '--merge-unchecked': control('Land unchecked'),
  '--model': (model) => ({ words: model ? `the model ${model}` : 'the model picker' }),
  '--permissions': permissions,
};

/** What the web has for a command (without `signalbox`) or an option. There is nothing where the terminal is the way. */
export function equivalentOf(command: string): Equivalent | undefined {
  const [start, found] = Object.entries(EQUIVALENTS).find(([start]) => `${command} `.startsWith(`${start} `)) ?? [];
  return typeof found === 'function' ? found(command.slice(start?.length).trim().split(' ')[0] || undefined) : found;
}
