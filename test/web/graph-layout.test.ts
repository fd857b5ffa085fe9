import fc from 'fast-check';
import { expect, test } from 'vitest';
import { NODE, place } from '../../src/web/graph/layout.ts';

const ids = [...'abcdefgh'];
const pairs = ids.flatMap((from, index) => ids.slice(index + 1).map((to) => [from, to]));

test('no task covers another, and no arrow passes behind one', () => {
  const property = fc.property(fc.subarray(pairs, { maxLength: 12 }), (dependencies) => {
    const { places, paths } = place(ids, dependencies);
    const boxes = [...places.values()];
    const covering = (x, y) =>
      boxes.filter((box) => x > box.x && x < box.x + NODE.width && y > box.y && y < box.y + NODE.height);
    for (const { x, y } of boxes) expect(covering(x + 1, y + 1)).toHaveLength(1);
    for (const [index, [from, to]] of dependencies.entries()) {
      const crossings = [...paths[index].matchAll(/([\d.-]+),([\d.-]+) H/g)].slice(1);
      const columns = new Set(boxes.map(({ x }) => x).filter((x) => x > places.get(from).x && x < places.get(to).x));
      expect(crossings.length).toBeGreaterThanOrEqual(columns.size);
      for (const [, x, y] of crossings) expect(covering(Number(x) + 1, Number(y))).toEqual([]);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});
