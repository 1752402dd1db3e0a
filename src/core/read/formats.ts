import type { Addressed, StoredImage } from '../../model/message';
import type { Session } from '../../model/result';
import { messageOf } from '../../system/errors';
import { oneLine } from '../../system/text';
import { factsLineOf, fullHeadingOf } from '../wording';
import { plainMessageOf } from './read';

export type Renderer = (
  session: Session,
  messages: AsyncIterable<Addressed>,
) => AsyncGenerator<string>;

/** An export: it stands alone, with dates that people can read, and with its images. */
export const asJson: Renderer = (session, messages) => {
  const { sessionId, agent, title, cwd, branch, updatedAt } = session;
  return jsonOf({ sessionId, agent, title, cwd, branch, updatedAt }, messages, async (message) => ({
    ...plainMessageOf(message),
    at: message.at && new Date(message.at).toISOString(),
    images: message.images && (await Promise.all(message.images.map(withData))),
  }));
};

/** In the shapes of the other results. */
export const asPlainJson: Renderer = (session, messages) =>
  jsonOf(session, messages, plainMessageOf);

export const asText: Renderer = async function* (session, messages) {
  yield `${oneLine(session.title)}\n${factsLineOf(session)}\n`;
  for await (const message of messages) yield `\n── ${fullHeadingOf(message)}\n${message.text}\n`;
};

async function* jsonOf(
  session: object,
  messages: AsyncIterable<Addressed>,
  shape: (message: Addressed) => object | Promise<object>,
): AsyncGenerator<string> {
  yield `{"session": ${JSON.stringify(session)}, "messages": [`;
  let separator = '\n';
  for await (const message of messages) {
    yield separator + JSON.stringify(await shape(message));
    separator = ',\n';
  }
  yield '\n]}\n';
}

async function withData(image: StoredImage): Promise<object> {
  try {
    return { mediaType: image.mediaType, data: await image.read() };
  } catch (error) {
    return { mediaType: image.mediaType, problem: messageOf(error) };
  }
}
