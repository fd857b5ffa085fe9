import { toast } from 'sonner';
import { useStore } from '../lib/store.ts';
import { Switch } from '../ui/fields.tsx';
import { notificationsOn } from './needs-you.ts';

/** Phone browsers have `Notification`, but show one only from a service worker. */
const supported = 'Notification' in globalThis && !/Android/.test(navigator.userAgent);

async function turn(on: boolean): Promise<void> {
  const granted = on && (await Notification.requestPermission()) === 'granted';
  if (on && !granted) {
    toast.error('The browser blocks notifications from this page.', {
      description: 'Allow them in its site settings.',
    });
  }
  notificationsOn.set(granted);
}

export function NotificationSwitch() {
  const on = useStore(notificationsOn) && supported && Notification.permission === 'granted';
  return <Switch checked={on} disabled={!supported} onChange={turn} />;
}
