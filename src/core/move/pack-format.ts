import * as z from 'zod/mini';
import { isoTime } from '../trash/format';

// An archive is a `.tar.gz` with `CONTENTS`, and each session's parts below `sessions/<number>/`.

export const CONTENTS = 'session-registry-pack.json';
export const PACK_FORMAT = 1;

export const LIMITS = {
  contentsBytes: 64e6,
  members: 500_000,
  /** Of one file of lines or entries, which is read whole. */
  recordsBytes: 256e6,
  /** An archive may unpack to this, or else to `ratio` times its own size. */
  bytes: 256e6,
  ratio: 50,
};

export function mostBytesIn(archiveBytes: number): number {
  return Math.max(LIMITS.bytes, LIMITS.ratio * archiveBytes);
}

/** Whether a name stays where it is put. Windows gives a meaning to more characters and names. */
export function isPlainName(name: string, platform: NodeJS.Platform): boolean {
  if (/^\.{0,2}$|[\\/\p{Cc}]/u.test(name)) return false;
  return (
    platform !== 'win32' || !/[<>:"|?*]|[. ]$|^(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)/i.test(name)
  );
}

const id = z.string().check(z.regex(/^\w(?:[\w.-]{0,200}\w)?$/));
const text = z.string().check(z.maxLength(32_768));

export const packedSession = z.object({
  agent: id,
  sessionId: id,
  title: text,
  cwd: z.nullable(text),
  branch: z.optional(text),
  updatedAt: isoTime,
  subagents: z.array(id),
  dependsOn: z.optional(z.array(id)),
  pinned: z.optional(z.boolean()),
  label: z.optional(text),
  /** The one that holds the conversation comes first. */
  parts: z
    .array(
      z.object({
        /** As its agent names it on every machine. */
        place: text,
        member: z.string().check(z.regex(/^sessions\/\d+\/\d+-[\w.@-]*$/)),
      }),
    )
    .check(z.minLength(1)),
});

export const packContents = z.object({
  format: z.literal(PACK_FORMAT),
  packedAt: isoTime,
  /** Where a project lay below it, it is looked for below the other machine's. */
  home: text,
  sessions: z.array(packedSession),
});

export type PackedSession = z.infer<typeof packedSession>;
export type PackContents = z.infer<typeof packContents>;
