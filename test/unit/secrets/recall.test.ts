import assert from 'node:assert/strict';
import { generateKeyPairSync } from 'node:crypto';
import { candidatesIn } from '../../../src/system/secrets/candidates';
import { secretsInEach } from '../../../src/system/secrets/rules';
import {
  BARE_WAYS,
  HARMLESS,
  madeUp,
  MARKED_KEYS,
  NAMED_KEYS,
  NAMED_WAYS,
} from '../../support/key-corpus';

const SEEDS = Array.from({ length: 20 }, (_, seed) => seed);

/** As a file has it, as a transcript does, and as a tool's arguments in a transcript do. */
const STORED = [
  (text: string) => text,
  JSON.stringify,
  (text: string) => JSON.stringify(JSON.stringify({ text })),
];

const scan = (texts: string[]) =>
  secretsInEach(texts.map((text) => candidatesIn(Buffer.from(text))));

/** A key counts as found only if no long piece of its last random stretch is left over. */
async function missesOf(
  shapes: Record<string, string>,
  way: (name: string, value: string) => string,
) {
  const cases = Object.entries(shapes).flatMap(([name, shape]) =>
    SEEDS.map((seed) => ({
      name,
      key: madeUp(shape, seed),
      shape,
      store: STORED[seed % STORED.length],
    })),
  );
  const found = await scan(cases.map(({ name, key, store }) => store(way(name, key))));
  const missed = cases.filter(({ key, shape }, index) => {
    const tail = shape.slice(shape.lastIndexOf('}') + 1);
    const end = key.slice(0, key.length - tail.length).slice(-8);
    return !found[index].some(({ value }) => key.includes(value) && value.includes(end));
  });
  return { missed: missed.map(({ name }) => name), total: cases.length };
}

describe('the rules for secrets', () => {
  const suites = [
    ...Object.entries(NAMED_WAYS).map(
      ([way, write]) => [way, write, { ...MARKED_KEYS, ...NAMED_KEYS }] as const,
    ),
    ...Object.entries(BARE_WAYS).map(([way, write]) => [way, write, MARKED_KEYS] as const),
  ];
  for (const [way, write, shapes] of suites) {
    it(`find 99% of the keys in ${way}, and 90% of each sort`, async () => {
      const { missed, total } = await missesOf(shapes, write);
      const often = Object.keys(shapes).filter(
        (name) => missed.filter((each) => each === name).length > SEEDS.length / 10,
      );
      assert.deepEqual(often, []);
      assert.ok(missed.length <= total / 100, missed.join());
    });
  }

  it('raise no alarm for hashes, ids, placeholders, code or image data', async () => {
    const texts = HARMLESS.flatMap((shape) =>
      SEEDS.map((seed) => STORED[seed % STORED.length](madeUp(shape, seed))),
    );
    const found = await scan(texts);
    assert.deepEqual(
      [
        ...new Set(
          found.flatMap((secrets, index) =>
            secrets.length > 0 ? HARMLESS[Math.floor(index / SEEDS.length)] : [],
          ),
        ),
      ],
      [],
    );
  });

  for (const shape of ["SECRET_KEY = 'django-insecure-{j50}'", 'database:\n  password: {s20}\n']) {
    it(`find 95% of the generated values in ${JSON.stringify(shape)}`, async () => {
      const found = await scan(
        Array.from({ length: 300 }, (_, seed) => JSON.stringify(madeUp(shape, seed))),
      );
      assert.ok(
        found.filter(({ length }) => length > 0).length >= 285,
        String(found.filter(({ length }) => length > 0).length),
      );
    });
  }

  it('find private keys of every sort: short, encrypted, or cut off', async () => {
    const [ec, rsa] = [
      generateKeyPairSync('ec', { namedCurve: 'P-256' }),
      generateKeyPairSync('rsa', { modulusLength: 2048 }),
    ];
    const pems = [
      generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' }),
      ec.privateKey.export({ type: 'sec1', format: 'pem' }),
      rsa.privateKey.export({
        type: 'pkcs1',
        format: 'pem',
        cipher: 'aes-128-cbc',
        passphrase: 'phrase',
      }),
      rsa.privateKey.export({ type: 'pkcs8', format: 'pem' }).slice(0, 900),
    ].map((pem) => String(pem).trim());
    const found = await scan(pems.map((pem) => JSON.stringify({ text: `${pem}\n` })));
    assert.deepEqual(
      found.map((secrets) => secrets.map(({ value }) => value)),
      pems.map((pem) => [pem]),
    );
  });

  it("find a key that looks like a hash in its provider's command, file or address", async () => {
    const [short, long] = [madeUp('{h32}', 1), madeUp('{h40}', 2)];
    const found = await scan([
      `wandb login ${long}`,
      JSON.stringify({ username: 'dev', key: short }),
      `https://shop.webhook.office.com/webhookb2/a@b/IncomingWebhook/${short}/c`,
    ]);
    assert.deepEqual(
      found.map((secrets) => secrets.map(({ kind, value }) => `${kind} ${value}`)),
      [[`wandb ${long}`], [`kaggle ${short}`], [`teams ${short}`]],
    );
  });

  const chosen = {
    'DB_PASSWORD=hunter2': 'hunter2',
    'Server=db;Password=Qw8rT5yu&Zx91Kp;Encrypt=true': 'Qw8rT5yu&Zx91Kp',
    "DB_PASSWORD=Xk9mQ2vL'p7z€Rt55w": "Xk9mQ2vL'p7z€Rt55w",
    'connect(password=Ab8kLm29xPq)': 'Ab8kLm29xPq',
    'PASSWORD=Zq8kLm29xPa,USER=bob,HOST=db1': 'Zq8kLm29xPa',
    'DB_PASSWORD_READONLY=Zq8kLm29xPa': 'Zq8kLm29xPa',
    'API_KEY_MISTRAL=q7Zp2Lx9Vb4kT8mNw3Rd': 'q7Zp2Lx9Vb4kT8mNw3Rd',
    'GMAIL_PASSWORD="qwzx vbnm ijkl mnop"': 'qwzx vbnm ijkl mnop',
    'GMAIL_PASSWORD=qwzx vbnm ijkl mnop': 'qwzx vbnm ijkl mnop',
    "auth: { pass: 'qwzx vbnm ijkl mnop' }": 'qwzx vbnm ijkl mnop',
    'ansible_become_pass: Gr4nite-Puffin': 'Gr4nite-Puffin',
    'db.internal:5432:shop:app:Tr0ub4dor3': 'Tr0ub4dor3',
    'echo "*:*:*:app:Tr0ub4dor3" >> ~/.pgpass': 'Tr0ub4dor3',
    '| Password | Tr0ub4dor3 |': 'Tr0ub4dor3',
    'API_KEY │ q7Zp2Lx9Vb4kT8mNw3Rd': 'q7Zp2Lx9Vb4kT8mNw3Rd',
    '│password: Tr0ub4dor3│': 'Tr0ub4dor3',
    'Driver={ODBC};UID=app;PWD=Tr0ub4dor3;Encrypt=yes': 'Tr0ub4dor3',
    "$p = ConvertTo-SecureString 'Tr0ub4dor3' -AsPlainText": 'Tr0ub4dor3',
    'psk="Tr0ub4dor3"': 'Tr0ub4dor3',
    'Authorization: Bearer 517|q7Zp2Lx9Vb4kT8mNw3Rd': '517|q7Zp2Lx9Vb4kT8mNw3Rd',
    'DB_PASSWORD=пароль2026Секрет': 'пароль2026Секрет',
    "define('DB_PASSWORD', 'Tr0ub4dor&3');": 'Tr0ub4dor&3',
    'url: ${DB_PASSWORD:-Tr0ub4dor3}': 'Tr0ub4dor3',
    '<add key="DbPassword" value="Tr0ub4dor3" />': 'Tr0ub4dor3',
    "auth: { user: 'dev', pass: 'Tr0ub4dor3' }": 'Tr0ub4dor3',
    'requirepass Tr0ub4dor3': 'Tr0ub4dor3',
    'mysql -u root -pTr0ub4dor3 shop': 'Tr0ub4dor3',
    'docker login -u dev -p Tr0ub4dor3': 'Tr0ub4dor3',
    'redis-cli -h cache -a Tr0ub4dor3 ping': 'Tr0ub4dor3',
    "CREATE USER dev IDENTIFIED BY 'Tr0ub4dor3';": 'Tr0ub4dor3',
    'dev:Tr0ub4dor3@tcp(db:3306)/shop': 'Tr0ub4dor3',
    'postgres://app:ab3/Kd9+xQ2mL0pZ@db/shop': 'ab3/Kd9+xQ2mL0pZ',
    'DB_PASSWORD=correcthorsebatterystaple': 'correcthorsebatterystaple',
    'MYSQL_ROOT_PASSWORD="Wint3r&Spring;2026"': 'Wint3r&Spring;2026',
    'spring.datasource.password=Sommer2026!': 'Sommer2026!',
    'db_password=bluewhale': 'bluewhale',
    'password: Pässw0rt-77': 'Pässw0rt-77',
    'ADMIN_PASSWORD=$3cr3t!Pass9': '$3cr3t!Pass9',
    'JWT_SECRET=supersecretkey2026': 'supersecretkey2026',
    'the password for the staging box is Tr0ub4dor&3': 'Tr0ub4dor&3',
    'psql --password Tr0ub4dor3 shop': 'Tr0ub4dor3',
    'curl -u deploy:Tr0ub4dor3 https://shop.test': 'Tr0ub4dor3',
    '<password>Tr0ub4dor3</password>': 'Tr0ub4dor3',
    'machine shop.test login dev password q7Zp2Lx9Vb4k': 'q7Zp2Lx9Vb4k',
    'https://shop.test/v1?api_key=q7Zp2Lx9Vb4kT8mN&page=2': 'q7Zp2Lx9Vb4kT8mN',
    'Authorization: Bearer q7Zp2Lx9Vb4kT8mNw3Rd': 'q7Zp2Lx9Vb4kT8mNw3Rd',
    'postgres://app:p@ss%23w0rd@db.internal/shop': 'p@ss%23w0rd',
  };
  for (const [text, value] of Object.entries(chosen)) {
    it(`find exactly the secret in ${text}`, async () => {
      const [secrets] = await scan([JSON.stringify({ text: `first\n${text}\nlast` })]);
      assert.deepEqual(
        secrets.map((secret) => secret.value),
        [value],
      );
      assert.ok(!secrets[0].masked.includes(value.slice(0, 4)), secrets[0].masked);
    });
  }
});
