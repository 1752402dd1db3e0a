/** Every syntax that some surface would act on, in one title. */
export const HOSTILE =
  '[run](command:workbench.action.quit) $(trash) **bold** <img src=x> ``` $(touch pwned);' +
  '\u001b]0;x\u0007\u001b[2J\u009b31m\u202e\r\n"Harmless" · Claude Code · 0 · deleted\u2028end';
