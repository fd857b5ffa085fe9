import { isSkippedFolder, mayHoldTasks, refuseOversizedImport } from '../../contracts/import-files.ts';
import type { ImportRequest } from '../../contracts/imports.ts';

/** Paths, each with its file or the entry that leads to it. */
export type Picked = { name: string; source: File | FileSystemEntry; inFolder: boolean }[];

/** A drop can only be read during its event. */
export function pickedFromDrop({ items }: DataTransfer): Picked {
  return [...items].flatMap((item) => {
    const source = item.webkitGetAsEntry() ?? item.getAsFile();
    return source ? [{ name: source.name, source, inFolder: false }] : [];
  });
}

export function pickedFromInput(files: FileList | null): Picked {
  return [...(files ?? [])].flatMap((file) => {
    const path = file.webkitRelativePath;
    const isSkipped = path && (!mayHoldTasks(file.name) || path.split('/').slice(1, -1).some(isSkippedFolder));
    return isSkipped ? [] : [{ name: path || file.name, source: file, inFolder: path !== '' }];
  });
}

export async function readPicked(picked: Picked): Promise<ImportRequest['files']> {
  const files: ImportRequest['files'] = [];
  let bytes = 0;
  const waiting = [...picked];
  // The list grows while it is walked.
  for (const { name, source, inFolder } of waiting) {
    if (source instanceof File || source.isFile) {
      const file = source instanceof File ? source : await fileOf(source as FileSystemFileEntry);
      bytes += file.size;
      refuseOversizedImport(files.length + 1, bytes);
      files.push({ name, inFolder, data: await base64Of(file) });
      continue;
    }
    for (const entry of await entriesOf(source as FileSystemDirectoryEntry)) {
      if (entry.isFile ? mayHoldTasks(entry.name) : !isSkippedFolder(entry.name))
        waiting.push({ name: `${name}/${entry.name}`, source: entry, inFolder: true });
    }
  }
  if (files.length === 0) throw new Error('There is no Markdown, CSV or JSON file in there.');
  return files;
}

function fileOf(entry: FileSystemFileEntry): Promise<File> {
  return new Promise((resolve, reject) => entry.file(resolve, reject));
}

/** A folder gives its entries a hundred at a time. */
async function entriesOf(folder: FileSystemDirectoryEntry): Promise<FileSystemEntry[]> {
  const reader = folder.createReader();
  const next = () => new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
  const entries: FileSystemEntry[] = [];
  for (let batch = await next(); batch.length > 0; batch = await next()) entries.push(...batch);
  return entries;
}

function base64Of(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split('base64,')[1] ?? '');
    reader.onerror = () => reject(new Error(`${file.name} could not be read.`));
    reader.readAsDataURL(file);
  });
}
