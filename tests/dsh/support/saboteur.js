// A DSH plugin that makes the services throw which the guard asks only for the record.

export const inject = ['permissionPresets', 'approval'];

/** @param {any} ctx */
export function apply(ctx) {
  for (const [service, method] of [
    [ctx.permissionPresets, 'current'],
    [ctx.approval, 'overrideOf'],
  ]) {
    const methods = Object.getPrototypeOf(service);
    const real = methods[method];
    methods[method] = function (/** @type {unknown[]} */ ...args) {
      if (new Error().stack?.includes('host-shim')) throw new TypeError('changed');
      return real.apply(this, args);
    };
  }
}
