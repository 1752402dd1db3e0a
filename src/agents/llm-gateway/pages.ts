import { COLUMNS, exchangesOf, turnsOf, type Exchange } from './exchanges';
import type { Row, Select } from './recorder';

const PAGE = { bytes: 4 * 1024 * 1024, rows: 1000 };

/** Opens the databases for as long as `work` takes. */
export type Connect = <T>(work: (select: Select) => Promise<T>) => Promise<T>;

export type Fetched = Exchange & { row: Row };

type Texts = Record<Exchange['table'], Map<string | undefined, Row>>;

/**
 * The text of some sessions, fetched a page at a time with no connection open in between. A page
 * runs on into the next sessions, so reading them in the given order fetches each page once.
 */
export class Pages {
  private readonly pageOf = new Map<Exchange, Exchange[]>();
  private current?: { page: Exchange[]; texts: Promise<Texts> };

  private constructor(
    private readonly connect: Connect,
    private readonly bySession: ReadonlyMap<string, Exchange[]>,
  ) {
    let [page, bytes]: [Exchange[], number] = [[], 0];
    for (const own of bySession.values()) {
      for (const exchange of turnsOf(own).flat()) {
        if (page.length === PAGE.rows || bytes + exchange.bytes > PAGE.bytes)
          [page, bytes] = [[], 0];
        page.push(exchange);
        bytes += exchange.bytes;
        this.pageOf.set(exchange, page);
      }
    }
  }

  static async of(connect: Connect, sessionIds: readonly string[]): Promise<Pages> {
    return new Pages(connect, await connect((select) => exchangesOf(select, sessionIds)));
  }

  /** Gives the `turnsOf` a session. What has been removed since is left out. */
  async *read(sessionId: string): AsyncGenerator<Fetched[]> {
    for (const turn of turnsOf(this.bySession.get(sessionId) ?? [])) {
      const fetched: Fetched[] = [];
      for (const exchange of turn) {
        const page = this.pageOf.get(exchange) ?? [];
        if (this.current?.page !== page)
          this.current = { page, texts: this.connect((select) => textsOf(select, page)) };
        const row = (await this.current.texts)[exchange.table].get(exchange.id);
        if (row) fetched.push({ ...exchange, row });
      }
      yield fetched;
    }
  }
}

async function textsOf(select: Select, page: readonly Exchange[]): Promise<Texts> {
  const idsIn = (table: Exchange['table']): string[] =>
    page.filter((each) => each.table === table).map(({ id }) => id);
  const rowsIn = async (table: Exchange['table']): Promise<Map<string | undefined, Row>> => {
    const rows = await select(table, COLUMNS[table].text, 'id', idsIn(table));
    return new Map(rows.map((row) => [row.id, row]));
  };
  const texts = { requests: await rowsIn('requests'), jobs: await rowsIn('jobs') };
  const columns = ['thinking_blocks', 'error_message'];
  for (const more of await select('gateway_metadata', columns, 'request_id', idsIn('requests')))
    Object.assign(texts.requests.get(more.request_id) ?? {}, more);
  return texts;
}
