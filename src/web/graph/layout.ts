import { Graph, layout, type Point } from '@dagrejs/dagre';

export const NODE = { width: 216, height: 64 };
const GAP = 20;
const HANDLE_RADIUS = 6;

export type Dependency = [prerequisite: string, dependent: string];

/** Prerequisites stand to the left. Tasks that are tied to none fill a grid underneath. */
export function place(ids: string[], dependencies: Dependency[], narrow = false) {
  const tied = new Set(dependencies.flat());
  const graph = new Graph().setGraph({ rankdir: 'LR', nodesep: GAP, ranksep: 64 });
  for (const id of ids) if (tied.has(id)) graph.setNode(id, { ...NODE });
  for (const [from, to] of dependencies) graph.setEdge(from, to, {});
  if (tied.size > 0) layout(graph);
  const places = new Map<string, Point>();
  for (const id of tied) {
    const { x, y } = graph.node(id);
    places.set(id, { x: x - NODE.width / 2, y: y - NODE.height / 2 });
  }
  const top = Math.max(0, ...[...places.values()].map(({ y }) => y + NODE.height + 3 * GAP));
  const loose = ids.filter((id) => !tied.has(id));
  const columns = narrow ? 2 : Math.max(3, Math.ceil(Math.sqrt(loose.length / 2)));
  for (const [index, id] of loose.entries()) {
    const [column, row] = [index % columns, Math.floor(index / columns)];
    places.set(id, { x: column * (NODE.width + 64), y: top + row * (NODE.height + GAP) });
  }
  const paths = dependencies.map(([from, to]) => {
    const [start, end] = [graph.node(from), graph.node(to)];
    // Every other point is in a column of tasks, in a gap that the layout kept free for this arrow.
    const gaps: Point[] = graph
      .edge(from, to)
      .points.slice(1, -1)
      .filter((_: Point, index: number) => index % 2 === 1);
    return pathThrough(start, [...gaps, end]);
  });
  return { places, paths };
}

/** Runs level through each column, and curves between them, so that it never passes behind a task. */
function pathThrough(start: Point, stops: Point[]): string {
  const half = NODE.width / 2;
  const legs = stops.map(({ x, y }, index) => {
    const from = stops[index - 1] ?? start;
    const middle = (from.x + x) / 2;
    const arrival = x - half - (index === stops.length - 1 ? HANDLE_RADIUS : 0);
    return `H${from.x + half} C${middle},${from.y} ${middle - 10},${y} ${arrival},${y}`;
  });
  return `M${start.x + half},${start.y} ${legs.join(' ')}`;
}
