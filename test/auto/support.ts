export const setAuto = (world, { id }, body) => world.call('PATCH /projects/:id/auto', { params: { id }, body });
export const autoOf = (world, { id }) => world.call('GET /projects/:id/auto', { params: { id } });
export const reaches = (world, { id }, status) => world.until(id, (task) => task.status === status);
export const says = (world, { id }, pattern) => world.until(id, (task) => pattern.test(task.holdReason ?? ''));
export const edit = (world, { id }, body) => world.call('PATCH /tasks/:id', { params: { id }, body });
export const warningsOf = async (world, { id }, kind) =>
  (await world.events(id, 'warning')).filter((warning) => warning.kind === kind);
