import { ImagePlus, X } from 'lucide-react';
import { useRef, useState } from 'react';
import { toast } from 'sonner';
import type { Image } from '../../contracts/conversations.ts';
import { LIMITS } from '../../contracts/limits.ts';
import { showError } from '../data/attempt.ts';
import { createStore, type Store, useStore } from '../lib/store.ts';
import { IconButton } from '../ui/button.tsx';
import { Dialog, type DialogControl, openDialog } from '../ui/dialog.tsx';

const MEDIA_TYPES: Image['mediaType'][] = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'];

const source = ({ mediaType, data }: Image) => `data:${mediaType};base64,${data}`;

async function readImage(file: File): Promise<Image> {
  const mediaType = MEDIA_TYPES.find((type) => type === file.type);
  if (!mediaType) throw new Error(`${file.name} is not a PNG, JPEG, GIF or WebP image.`);
  if (file.size > LIMITS.imageBytes) throw new Error(`${file.name} is larger than ${LIMITS.imageBytes / 2 ** 20} MB.`);
  const reader = new FileReader();
  await new Promise((resolve, reject) => {
    reader.onload = resolve;
    reader.onerror = () => reject(new Error(`${file.name} could not be read.`));
    reader.readAsDataURL(file);
  });
  return { name: file.name.slice(0, 255), mediaType, data: String(reader.result).split(',')[1] ?? '' };
}

/** Images are too large for the browser's storage, so a draft keeps them as long as the tab. */
const drafts = new Map<string, Store<Image[]>>();

export interface Attachments {
  images: Image[];
  add(files: Iterable<File>): Promise<void>;
  set(images: Image[]): void;
}

export function useAttachments(draft: string): Attachments {
  const [store] = useState(() => drafts.get(draft) ?? createStore<Image[]>([]));
  drafts.set(draft, store);
  async function add(files: Iterable<File>) {
    for (const file of [...files]) {
      if (store.get().length >= LIMITS.imagesPerMessage) {
        toast.error(`A message can hold up to ${LIMITS.imagesPerMessage} images.`);
        return;
      }
      const image = await readImage(file).catch(showError);
      if (image && !store.get().some(({ data }) => data === image.data)) store.set([...store.get(), image]);
    }
  }
  return { images: useStore(store), add, set: store.set };
}

function ImageDialog({ image, onClose }: { image: Image } & DialogControl) {
  return (
    <Dialog title={image.name} size="large" onClose={onClose}>
      <img src={source(image)} alt={image.name} className="mx-auto rounded-md" />
    </Dialog>
  );
}

export function Thumbnail({ image }: { image: Image }) {
  return (
    <button type="button" className="block rounded-md" onClick={() => openDialog(ImageDialog, { image })}>
      <img src={source(image)} alt={image.name} className="size-14 rounded-md border object-cover" />
    </button>
  );
}

export function AttachedImages({ attachments: { images, set } }: { attachments: Attachments }) {
  if (images.length === 0) return null;
  return (
    <div className="flex flex-wrap gap-2 pb-2">
      {images.map((image) => (
        <div key={image.data} className="flex items-start">
          <Thumbnail image={image} />
          <IconButton
            icon={X}
            label={`Remove ${image.name}`}
            onClick={() => set(images.filter((other) => other !== image))}
          />
        </div>
      ))}
    </div>
  );
}

export function AttachButton({ attachments }: { attachments: Attachments }) {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <IconButton icon={ImagePlus} label="Attach images" onClick={() => input.current?.click()} />
      <input
        ref={input}
        type="file"
        hidden
        multiple
        accept={MEDIA_TYPES.join()}
        onChange={({ target }) => {
          void attachments.add(target.files ?? []);
          target.value = '';
        }}
      />
    </>
  );
}
