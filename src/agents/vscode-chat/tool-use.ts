import type { StoredImage } from '../../model/message';
import { listAt, textAt, valueAt } from '../../system/json';
import type { Said } from '../kit/description';
import { decodedText, plainText, withoutTerminalCodes } from '../kit/messages';
import { contains, imageIn, lines, markdown, pathOf } from './content';
import { shownIdOf, type ToolCall } from './tool-calls';

/** A tree comes from the file, and must not be followed to any depth. */
const DEEPEST = 100;

interface Output {
  text: string;
  /** One for each image or other binary item. */
  marks: string[];
  images: StoredImage[];
}

/** A tool's call and result, from what VS Code showed, what Copilot recorded, or both. */
export function toolUse(part: unknown, call: ToolCall | undefined): [Said, Said] {
  const tool = textAt(part, 'toolId') ?? call?.name;
  const input = merged(decodedText(call?.input), shownInput(part));
  const [shown, recorded] = [
    shownOutput(part),
    outputOf([valueAt(call?.result, 'content')].flat()),
  ];
  const { marks, images } = shown.marks.length > 0 ? shown : recorded;
  const text = merged(recorded.text, shown.text) || placesFound(part);
  const mentions = [call?.id ?? shownIdOf(textAt(part, 'toolCallId') ?? '')];
  return [
    { role: 'tool-call', tool, text: input || markdown(valueAt(part, 'invocationMessage')) },
    { role: 'tool-result', tool, text: lines(text, ...marks), images, mentions },
  ];
}

/** Either may be cut short, or edited by the person. */
function merged(recorded: string, shown: string): string {
  if (contains(recorded, shown)) return recorded;
  return contains(shown, recorded) ? shown : lines(recorded, shown);
}

function shownInput(part: unknown): string {
  const data = valueAt(part, 'toolSpecificData');
  return decodedText(
    textAt(data, 'commandLine', 'userEdited') ??
      textAt(data, 'commandLine', 'original') ??
      textAt(data, 'command') ??
      textAt(data, 'prompt') ??
      textAt(data, 'input') ??
      valueAt(data, 'rawInput') ??
      valueAt(data, 'todoList') ??
      textAt(part, 'resultDetails', 'input'),
  );
}

function shownOutput(part: unknown): Output {
  const data = valueAt(part, 'toolSpecificData');
  const terminal = textAt(data, 'terminalCommandOutput', 'text');
  const text = terminal
    ? withoutTerminalCodes(terminal).replaceAll('\r\n', '\n')
    : (textAt(data, 'result') ?? textAt(data, 'output'));
  const details = outputOf([valueAt(part, 'resultDetails', 'output')].flat());
  return { ...details, text: merged(details.text, text ?? '') };
}

function placesFound(part: unknown): string {
  const places = [...listAt(part, 'resultDetails'), ...listAt(part, 'toolSpecificData', 'values')];
  return lines(...places.map(pathOf));
}

function outputOf(items: readonly unknown[]): Output {
  const output: Output = { text: '', marks: [], images: [] };
  const addBinary = (bytes: unknown, type?: string): void => {
    const images = imageIn(bytes, type);
    output.images.push(...images);
    output.marks.push(images.length > 0 ? '[image]' : `[${type ?? 'image'}]`);
  };
  /** Copilot's own tools answer with a tree of prompt elements. */
  const addNode = (node: unknown, depth: number): void => {
    const source = textAt(node, 'props', 'src');
    if (source !== undefined) addBinary(source);
    if (valueAt(node, 'lineBreakBefore') === true) beginLine();
    output.text += textAt(node, 'text') ?? '';
    if (depth < DEEPEST) for (const child of listAt(node, 'children')) addNode(child, depth + 1);
  };
  const beginLine = (): void => {
    if (output.text !== '' && !output.text.endsWith('\n')) output.text += '\n';
  };
  for (const item of items) {
    const [type, value] = [textAt(item, 'mimeType'), textAt(item) ?? valueAt(item, 'value')];
    // The only part that is meant for the model's API alone.
    if (type === 'cache_control') continue;
    const isEncoded =
      (type !== undefined || textAt(item, 'type') === 'embed') && valueAt(item, 'isText') !== true;
    const bytes =
      valueAt(item, 'data') ?? valueAt(item, 'base64Data') ?? (isEncoded ? value : undefined);
    if (bytes !== undefined) {
      addBinary(bytes, type ?? 'file');
      continue;
    }
    beginLine();
    if (valueAt(value, 'node')) addNode(valueAt(value, 'node'), 0);
    else output.text += plainText(value ?? pathOf(item));
  }
  return output;
}
