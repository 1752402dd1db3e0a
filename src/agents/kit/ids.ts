/** For building patterns. */
export const UUID = '[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}';

const ONLY_UUID = new RegExp(`^${UUID}$`, 'i');
const EVERY_UUID = new RegExp(UUID, 'gi');

export function isUuid(text: string | undefined): text is string {
  return text !== undefined && ONLY_UUID.test(text);
}

/** For an agent that writes no other kind, so that an id in capitals is another program's. */
export function isLowerCaseUuid(text: string | undefined): text is string {
  return isUuid(text) && text === text.toLowerCase();
}

export function uuidsIn(text: string): string[] {
  return text.match(EVERY_UUID) ?? [];
}
