import type { Command } from 'commander';
import { PROJECT_DEFAULTS } from '../../contracts/project-defaults.ts';
import type { Project, ProjectSettings } from '../../contracts/projects.ts';
import { type Context, handle } from '../context.ts';
import { examples } from '../help.ts';
import { describeValue, settingChange, settingKey } from '../setting-values.ts';
import { stdout, table } from '../terminal/output.ts';
import { oneLine } from '../terminal/text.ts';
import { describeWarning } from '../views/conversation.ts';
import { offerCheck, suggestCheckCommand } from './suggest-check.ts';

// Loaded on demand: other commands start faster without the schema library.
const loadShape = async () => (await import('../../contracts/projects.ts')).ProjectSettings.shape;

export function projectCommand(program: Command): void {
  const project = program
    .command('project')
    .description("list projects, and change a project's setup, check and merging")
    .addHelpText(
      'after',
      examples(
        'signalbox project set check "npm test"',
        'signalbox project set copy .env,.env.local',
        'signalbox project show',
      ),
    );

  project
    .command('list')
    .alias('ls')
    .description('list projects')
    .action(
      handle(async (context) => {
        const projects = await context.call('GET /projects');
        const rows = projects.map(({ id, name, path }) => [id, oneLine(name), oneLine(path)]);
        const none = 'No projects yet. Run `signalbox` in a repository.';
        context.print(projects, () => (rows.length > 0 ? table(['Id', 'Name', 'Path'], rows) : none));
      }),
    );

  project
    .command('show')
    .description('show the settings in force, and where each comes from')
    .action(handle(async (context) => show(context, await context.project())));

  project
    .command('set <key> <value>')
    .description('store a setting; it wins over signalbox.yaml')
    .action(
      handle(async (context, _, key: string, value: string) =>
        store(context, settingChange(await loadShape(), key, value)),
      ),
    );

  project
    .command('unset <key>')
    .description('forget a stored setting')
    .action(handle(async (context, _, key: string) => store(context, { [settingKey(await loadShape(), key)]: null })));

  suggestCheckCommand(project);

  project
    .command('remove')
    .description('take a project off the list; its files and tasks are kept')
    .argument('[id|path]', 'default: the current project')
    .action(handle(remove));
}

async function store(context: Context, settings: Record<string, unknown>): Promise<void> {
  const { id } = await context.project();
  await show(context, await context.call('PATCH /projects/:id', { params: { id }, body: { settings } }));
}

async function show(context: Context, project: Project): Promise<void> {
  const config = await context.call('GET /projects/:id/config', { params: { id: project.id } });
  const applies: ProjectSettings = { ...PROJECT_DEFAULTS, ...config.effective };
  const workflows = await context.call('GET /projects/:id/workflows', { params: { id: project.id } });
  const rows = (Object.keys(await loadShape()) as (keyof ProjectSettings)[]).map((key) => {
    const source = project.settings[key] !== undefined ? 'stored' : config.file[key] !== undefined && 'signalbox.yaml';
    const value = key === 'workflows' ? workflows.map(({ name }) => name) : applies[key];
    return [key, source || 'default', oneLine(describeValue(value), 200)];
  });
  context.print({ ...project, config }, () =>
    [
      `${stdout.colors.bold(oneLine(project.name))}  ${oneLine(project.path)}`,
      table(['Setting', 'From', 'Value'], rows),
      ...config.warnings.map((warning) => describeWarning(warning)),
    ].join('\n'),
  );
  await offerCheck(context, project.id);
}

async function remove(context: Context, _: unknown, which?: string): Promise<void> {
  // Looked up in the list first, since its folder may be gone.
  const listed = (await context.call('GET /projects')).find(({ id, path }) => which === id || which === path);
  const { id, name } = listed ?? (await context.project(which));
  const result = await context.call('DELETE /projects/:id', { params: { id } });
  context.print(result, () => `Removed ${oneLine(name)}. Adding it again brings its tasks back.`);
}
