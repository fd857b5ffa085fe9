import { Graph, layout } from '@dagrejs/dagre';

export const NODE = { width: 216, height: 64 };
const GAP = 20;

export type Dependency = [prerequisite: string, dependent: string];

/** Prerequisites stand to the left. Tasks that are tied to none fill a grid underneath. */
export function place(ids: string[], dependencies: Dependency[]): Map<string, { x: number; y: number }> {
  const tied = new Set(dependencies.flat());
  const graph = new Graph().setGraph({ rankdir: 'LR', nodesep: GAP, ranksep: 64 });
  for (const id of ids) if (tied.has(id)) graph.setNode(id, { ...NODE });
  for (const [from, to] of dependencies) graph.setEdge(from, to, {});
  if (tied.size > 0) layout(graph);
  const places = new Map<string, { x: number; y: number }>();
  for (const id of tied) {
    const { x, y } = graph.node(id);
    places.set(id, { x: x - NODE.width / 2, y: y - NODE.height / 2 });
  }
  const top = Math.max(0, ...[...places.values()].map(({ y }) => y + NODE.height + 3 * GAP));
  const loose = ids.filter((id) => !tied.has(id));
  const columns = Math.max(3, Math.ceil(Math.sqrt(loose.length / 2)));
  for (const [index, id] of loose.entries()) {
    const [column, row] = [index % columns, Math.floor(index / columns)];
    places.set(id, { x: column * (NODE.width + 64), y: top + row * (NODE.height + GAP) });
  }
  return places;
}
