import type { ComponentType } from 'react';
import { AutoBanners, AutoControl } from '../auto/board-extras.tsx';
import { DropZone, ImportMenu } from '../import/board-parts.tsx';
import { AwayBanner } from '../insights/away-banner.tsx';
import { BreakdownButton } from '../workflows/open.tsx';

type BoardExtra = ComponentType<{ projectId: string }>;

/** Controls in the board's header, before New task. A narrow board has board-menu.tsx instead. */
export const BOARD_CONTROLS: BoardExtra[] = [ImportMenu, BreakdownButton, AutoControl];

/** Notices above the columns. Each renders nothing when it has nothing to say. */
export const BOARD_BANNERS: BoardExtra[] = [DropZone, AwayBanner, AutoBanners];
