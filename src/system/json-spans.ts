// Finds where the values of a JSON text stand, without building them: a tree takes 20 times the text's size.

const [QUOTE, BACKSLASH, COMMA, COLON, OPEN_LIST, CLOSE_LIST, OPEN, CLOSE] =
  Buffer.from('"\\,:[]{}');
const BOM = Buffer.from('\ufeff');

export interface Span {
  start: number;
  end: number;
}

/** An array's item or an object's member. A member's value begins later than it does. */
export interface Child extends Span {
  key?: string;
  valueStart: number;
}

export function isContainer(bytes: Buffer, { start }: Span): boolean {
  return bytes[start] === OPEN || bytes[start] === OPEN_LIST;
}

/** All of the text but a BOM and the space around it. */
export function rootOf(bytes: Buffer): Span {
  const start = afterSpace(bytes, bytes.subarray(0, BOM.length).equals(BOM) ? BOM.length : 0);
  let end = bytes.length;
  while (end > start && isSpace(bytes[end - 1])) end--;
  return { start, end };
}

/** Throws at wrong punctuation between the children. What is inside each is not checked. */
export function childrenOf(bytes: Buffer, { start, end }: Span): Child[] {
  const isObject = bytes[start] === OPEN;
  const children: Child[] = [];
  let at = afterSpace(bytes, start + 1);
  const pass = (byte: number | undefined): void => {
    if (bytes[at] !== byte) throw new SyntaxError(`unexpected byte at ${at}`);
    at = afterSpace(bytes, at + 1);
  };
  while (at < end - 1) {
    if (children.length > 0) pass(COMMA);
    const child: Child = { start: at, end: at, key: undefined, valueStart: at };
    if (isObject) {
      const keyEnd = afterString(bytes, at);
      pass(QUOTE);
      child.key = JSON.parse(bytes.toString('utf8', child.start, keyEnd)) as string;
      at = afterSpace(bytes, keyEnd);
      pass(COLON);
      child.valueStart = at;
    }
    child.end = afterValue(bytes, at);
    children.push(child);
    at = afterSpace(bytes, child.end);
  }
  if (at !== end - 1) throw new SyntaxError('unexpected end');
  pass(isObject ? CLOSE : CLOSE_LIST);
  return children;
}

function isSpace(byte: number | undefined): boolean {
  return byte === 0x20 || byte === 0x0a || byte === 0x0d || byte === 0x09;
}

function afterSpace(bytes: Buffer, start: number): number {
  let at = start;
  while (isSpace(bytes[at])) at++;
  return at;
}

function afterString(bytes: Buffer, start: number): number {
  let at = start + 1;
  while (at < bytes.length && bytes[at] !== QUOTE) at += bytes[at] === BACKSLASH ? 2 : 1;
  return at + 1;
}

function afterValue(bytes: Buffer, start: number): number {
  let at = start;
  for (let depth = 0; at < bytes.length;) {
    const byte = bytes[at];
    const closes = byte === CLOSE || byte === CLOSE_LIST;
    if (depth === 0 && (closes || byte === COMMA || isSpace(byte))) break;
    if (closes) depth--;
    else if (byte === OPEN || byte === OPEN_LIST) depth++;
    at = byte === QUOTE ? afterString(bytes, at) : at + 1;
  }
  return at;
}
