import type { ChangedFile, Diff } from '../../contracts/diffs.ts';
import type { ViewedChange } from '../../contracts/review.ts';
import { Service } from '../service.ts';

/** The oldest go first. By then they are marks for versions that are long gone. */
const MARKS_PER_TASK = 100_000;

const markOf = ({ path, version }: Pick<ChangedFile, 'path' | 'version'>) => `${version} ${path}`;

/** A mark names one version of a file's change, so it lapses when the file changes again. */
export class ViewedFiles extends Service {
  readonly #viewed = this.store.collection<{ marks: string[] }>('viewed');

  marked(taskId: string, diff: Diff): Diff {
    const marks = new Set(this.#viewed.get(taskId)?.marks);
    return { ...diff, files: diff.files.map((file) => ({ ...file, viewed: marks.has(markOf(file)) })) };
  }

  change(taskId: string, { files, viewed }: ViewedChange): void {
    const marks = new Set(this.#viewed.get(taskId)?.marks);
    for (const file of files) marks[viewed ? 'add' : 'delete'](markOf(file));
    this.#viewed.put(taskId, { marks: [...marks].slice(-MARKS_PER_TASK) });
  }
}
