const SKILL = /^(<skill name="([^"]+)" location="[^"]+">\n.*?\n<\/skill>)(?:\n\n(.+))?$/s;
const FILES = /^<file name="[^"\n]+">.*<\/file>\n/s;

/** Pi stores a `/skill:` command, and the `@file` arguments of its command line, expanded. */
export function splitPrompt(text: string): { typed: string; context: string } {
  const [, skill, name, rest] = SKILL.exec(text) ?? [];
  if (skill) return { typed: `/skill:${name}${rest ? ` ${rest}` : ''}`, context: skill };
  const [files = ''] = FILES.exec(text) ?? [];
  return { typed: text.slice(files.length), context: files.trimEnd() };
}
