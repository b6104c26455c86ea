/** An error whose name says it all, since only the name is logged. */
export const fault = (name: string): Error => Object.assign(new Error(name), { name });

/** A fault that goes away by itself, such as too much contention. Its work is tried again. */
export const passingFault = (name: string): Error =>
  Object.assign(fault(name), { isPassing: true });
