/** The first process of a container or pod. It collects orphans, and ends when it is asked to. */
export const KEEP_ALIVE = 'trap "exit 0" TERM INT; while :; do sleep 3600 & wait; done';

export const IMAGE_NODE_FIX = "Use an image with Node 20.19 or newer, such as one built on Signalbox's Containerfile.";
