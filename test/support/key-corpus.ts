import { createHash } from 'node:crypto';

// Made-up keys in the providers' shapes. They are made at run time, so that no scanner takes the
// repository for a leak.

const [LOWER, DIGITS] = ['abcdefghijklmnopqrstuvwxyz', '0123456789'];
const ALPHABETS: Record<string, string> = {
  a: LOWER + LOWER.toUpperCase() + DIGITS,
  u: `${LOWER}${LOWER.toUpperCase()}${DIGITS}-_`,
  b: `${LOWER}${LOWER.toUpperCase()}${DIGITS}+/`,
  h: `${DIGITS}abcdef`,
  l: LOWER + DIGITS,
  c: LOWER.toUpperCase() + DIGITS,
  w: LOWER + LOWER.toUpperCase(),
  d: DIGITS,
};
const UUID = '{h8}-{h4}-4{h3}-a{h3}-{h12}';

/** Fills each `{a20}` with that many characters of an alphabet, the same for the same seed. */
export function madeUp(shape: string, seed: string | number = 0) {
  return shape.replace(/\{([a-z])(\d+)\}/g, (_all, name, length, at) => {
    const bytes = createHash('shake256', { outputLength: Number(length) })
      .update(`${seed} ${shape} ${at}`)
      .digest();
    return Array.from(bytes, (byte) => ALPHABETS[name][byte % ALPHABETS[name].length]).join('');
  });
}

/** Recognised wherever they stand. */
export const MARKED_KEYS: Record<string, string> = {
  ANTHROPIC_API_KEY: 'sk-ant-api03-{u93}AA',
  ANTHROPIC_ADMIN_KEY: 'sk-ant-admin01-{u93}AA',
  CLAUDE_CODE_OAUTH_TOKEN: 'sk-ant-oat01-{u93}AA',
  CLAUDE_REFRESH_TOKEN: 'sk-ant-ort01-{u93}AA',
  OPENAI_API_KEY: 'sk-proj-{u74}T3BlbkFJ{u74}',
  OPENAI_OLD_KEY: 'sk-{a20}T3BlbkFJ{a20}',
  MOONSHOT_API_KEY: 'sk-{a48}',
  GEMINI_API_KEY: 'AIzaSy{u33}',
  GOOGLE_CLIENT_SECRET: 'GOCSPX-{u28}',
  GOOGLE_ACCESS_TOKEN: 'ya29.a0{u180}',
  GOOGLE_REFRESH_TOKEN: '1//0{u99}',
  OPENROUTER_API_KEY: 'sk-or-v1-{h64}',
  DEEPSEEK_API_KEY: 'sk-{h32}',
  XAI_API_KEY: 'xai-{a80}',
  GROQ_API_KEY: 'gsk_{a52}',
  HF_TOKEN: 'hf_{w34}',
  PERPLEXITY_API_KEY: 'pplx-{a48}',
  REPLICATE_API_TOKEN: 'r8_{a37}',
  FIREWORKS_API_KEY: 'fw_{a24}',
  CEREBRAS_API_KEY: 'csk-{l48}',
  NVIDIA_API_KEY: 'nvapi-{u64}',
  ELEVENLABS_API_KEY: 'sk_{h48}',
  PINECONE_API_KEY: 'pcsk_{a6}_{a63}',
  LANGSMITH_API_KEY: 'lsv2_pt_{h32}_{h10}',
  TAVILY_API_KEY: 'tvly-dev-{a32}',
  AWS_ACCESS_KEY_ID: 'AKIA{c16}',
  AWS_BEARER_TOKEN_BEDROCK: 'ABSK{b128}',
  AZURE_CLIENT_SECRET: '{a3}8Q~{a34}',
  DIGITALOCEAN_TOKEN: 'dop_v1_{h64}',
  HEROKU_TOKEN: 'HRKU-AA{u58}',
  NETLIFY_AUTH_TOKEN: 'nfp_{a36}',
  FLY_API_TOKEN: 'fm2_{b400}',
  RENDER_API_KEY: 'rnd_{a28}',
  VERCEL_TOKEN: 'vcp_{a56}',
  TF_TOKEN: '{a14}.atlasv1.{a67}',
  DOPPLER_TOKEN: 'dp.st.dev.{a43}',
  VAULT_TOKEN: 'hvs.{u95}',
  TAILSCALE_AUTHKEY: 'tskey-auth-{a12}-{a32}',
  DATABRICKS_TOKEN: 'dapi{h32}',
  GITHUB_TOKEN: 'ghp_{a36}',
  GH_OAUTH_TOKEN: 'gho_{a36}',
  GH_PAT: 'github_pat_{a22}_{a59}',
  GITLAB_TOKEN: 'glpat-{u20}',
  GITLAB_RUNNER_TOKEN: 'glrt-{u20}',
  JIRA_API_TOKEN: 'ATATT3xFfGF0{u171}={h8}',
  BITBUCKET_APP_PASSWORD: 'ATBB{a32}',
  NPM_TOKEN: 'npm_{a36}',
  PYPI_TOKEN: 'pypi-AgEIcHlwaS5vcmc{u150}',
  GEM_HOST_API_KEY: 'rubygems_{h48}',
  CARGO_REGISTRY_TOKEN: 'cio{a32}',
  NUGET_API_KEY: 'oy2{l43}',
  DOCKER_TOKEN: 'dckr_pat_{u27}',
  STRIPE_SECRET_KEY: 'sk_live_{a99}',
  STRIPE_RESTRICTED_KEY: 'rk_live_{a24}',
  STRIPE_WEBHOOK_SECRET: 'whsec_{a32}',
  SQUARE_ACCESS_TOKEN: 'EAAA{u60}',
  SHOPIFY_TOKEN: 'shpat_{h32}',
  SENDGRID_API_KEY: 'SG.{u22}.{u43}',
  MAILGUN_API_KEY: 'key-{h32}',
  MAILCHIMP_API_KEY: '{h32}-us14',
  RESEND_API_KEY: 're_{a8}_{a24}',
  BREVO_API_KEY: 'xkeysib-{h64}-{a16}',
  TWILIO_API_KEY: 'SK{h32}',
  SLACK_BOT_TOKEN: 'xoxb-{d13}-{d13}-{a24}',
  SLACK_APP_TOKEN: 'xapp-1-A{c10}-{d13}-{h64}',
  SLACK_WEBHOOK_URL: 'https://hooks.slack.com/services/T{c10}/B{c10}/{a24}',
  DISCORD_TOKEN: 'MT{a24}.G{u5}.{u38}',
  DISCORD_WEBHOOK_URL: 'https://discord.com/api/webhooks/{d19}/{u68}',
  TELEGRAM_BOT_TOKEN: '{d10}:AA{u33}',
  SUPABASE_ACCESS_TOKEN: 'sbp_{h40}',
  SUPABASE_SECRET_KEY: 'sb_secret_{u31}',
  SUPABASE_SERVICE_ROLE_KEY: 'eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9.eyJ{u120}.{u43}',
  PLANETSCALE_PASSWORD: 'pscale_pw_{a43}',
  AIRTABLE_TOKEN: 'pat{a14}.{h64}',
  SENTRY_AUTH_TOKEN: 'sntryu_{h64}',
  LINEAR_API_KEY: 'lin_api_{a40}',
  NOTION_TOKEN: 'ntn_{d11}{a35}',
  FIGMA_TOKEN: 'figd_{u40}',
  GRAFANA_TOKEN: 'glsa_{a32}_{h8}',
  POSTMAN_API_KEY: 'PMAK-{h24}-{h34}',
  DATABASE_URL: 'postgres://app:{a16}@db.internal:5432/shop',
  SQLALCHEMY_URL: 'postgresql+asyncpg://app:{a16}@db.internal/shop',
  REDIS_URL: 'redis://:{a20}@cache.internal:6379/0',
  REDIS_TLS_URL: 'rediss://default:{a32}@eu1-fox.upstash.io:6379',
  MONGODB_URI: 'mongodb+srv://app:{a16}@cluster0.ab1cd.mongodb.net/shop',
  MYSQL_URL: 'mysql+pymysql://root:{l10}9@127.0.0.1/shop',
  AMQP_URL: 'amqps://shop:{u32}@kebnekaise.lmq.cloudamqp.com/shop',
  JDBC_URL: 'jdbc:sqlserver://db.internal;user=sa;password={a14}7;encrypt=true',
  AZURE_STORAGE:
    'DefaultEndpointsProtocol=https;AccountName=shop;AccountKey={b86}==;EndpointSuffix=core.windows.net',
};

/** Recognised only by the name beside them. */
export const NAMED_KEYS: Record<string, string> = {
  AWS_SECRET_ACCESS_KEY: '{b40}',
  AWS_SESSION_TOKEN: 'IQoJb3JpZ2luX2Vj{b600}',
  MISTRAL_API_KEY: '{a32}',
  COHERE_API_KEY: '{a40}',
  TOGETHER_API_KEY: '{h64}',
  AZURE_OPENAI_API_KEY: '{h32}',
  CLOUDFLARE_API_TOKEN: '{u40}',
  DD_API_KEY: '{h32}',
  HEROKU_API_KEY: UUID,
  POSTMARK_SERVER_TOKEN: UUID,
  TWILIO_AUTH_TOKEN: '{h32}',
  PAYPAL_CLIENT_SECRET: 'E{u79}',
  JWT_SECRET: '{b43}=',
  SECRET_KEY_BASE: '{h128}',
  DB_PASSWORD: '{a13}4',
  PGPASSWORD: '{l9}7',
  SMTP_PASS: '{a6}!#{a5}3',
};

const camel = (name: string) =>
  name.toLowerCase().replace(/_(\w)/g, (_all, letter) => letter.toUpperCase());

/** How files and people write a name with its value. */
export const NAMED_WAYS: Record<string, (name: string, value: string) => string> = {
  'a .env file': (name, value) => `PORT=3000\n${name}=${value}\nDEBUG=false\n`,
  'a printed file': (name, value) => `     1→# Settings\r\n     2→${name}="${value}"\r\n`,
  'a shell': (name, value) => `export ${name}='${value}' && npm start`,
  JSON: (name, value) => JSON.stringify({ [camel(name)]: value, port: 1 }, null, 2),
  YAML: (name, value) => `env:\n  ${name.toLowerCase()}: ${value}\n  port: 1\n`,
  Kubernetes: (name, value) => `- name: ${name}\n  value: "${value}"\n`,
  Python: (name, value) => `os.environ["${name}"] = "${value}"\n`,
  TypeScript: (name, value) => `const ${camel(name)}: string = '${value}';\n`,
  'a sentence': (name, value) =>
    `My ${name.toLowerCase().replaceAll('_', ' ')} is ${value}. Please use it.`,
};

export const BARE_WAYS: typeof NAMED_WAYS = {
  'a prompt': (_name, value) => `try again with ${value} please`,
  'a line of its own': (_name, value) => `here\n${value}\n`,
  Markdown: (_name, value) => `Use \`${value}\`.`,
};

/** None of these is a secret. */
export const HARMLESS = [
  'commit {h40}\nAuthor: A <a@b.c>',
  'sha256:{h64}',
  '{h32}  backup.tar.gz',
  `"sessionId": "${UUID}", "key": "${UUID}"`,
  `Idempotency-Key: ${UUID}`,
  `primary key ${UUID}`,
  '"integrity": "sha512-{b86}=="',
  'golang.org/x/oauth2 v0.21.0 h1:{b43}=',
  'cache_key = "{h40}"',
  'CACHE_KEY={h32}',
  'nextPageToken: "{u60}"',
  'PASSWORD_HASH=$2b$10${a53}',
  '"password": "$2b$10${a53}"',
  'data:image/png;base64,iVBORw0KGgo{b60000}',
  '"signature":"Eq{b900}"',
  '"encrypted_content":"gAAAAA{u3000}"',
  '"id":"toolu_01{a22}","requestId":"req_011{a21}","id":"msg_01{a22}"',
  'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI{b43} dev@laptop',
  'STRIPE_PUBLISHABLE_KEY=pk_live_{a24}',
  'PUBLIC_KEY={b43}=',
  'OPENAI_API_KEY=sk-your-key-here',
  'OPENAI_API_KEY=sk-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx',
  'GITHUB_TOKEN=ghp_XXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXXX',
  'AWS_ACCESS_KEY_ID=AKIAIOSFODNN7EXAMPLE',
  'API_KEY=<your-api-key>',
  'DB_PASSWORD=changeme\nSMTP_PASSWORD=********\nREDIS_PASSWORD=\nPOSTGRES_PASSWORD=postgres',
  'DB_PASSWORD=${DB_PASSWORD}\nTOKEN=$GITHUB_TOKEN\nSECRET=$(cat secret)\nPGPASSWORD=%PASSWORD%',
  'password: ${{ secrets.DB_PASSWORD }}',
  'DB_PASSWORD=REDACTED______',
  'postgres://user:password@localhost/db redis://:${REDIS_PASSWORD}@cache http://localhost:3000/@scope/name',
  'const apiKey = process.env.OPENAI_API_KEY;',
  'password = os.environ["DB_PASSWORD"]\ntoken = get_token(user)\nsecret = settings.SECRET_KEY',
  'login({ password: hashedPassword, token: accessToken2, secret: config.oauth2.clientSecret });',
  'interface User { password: string; apiKey: Uint8Array; token: CancellationToken }',
  'password: "Enter your password"\n"passwordLabel": "Password"',
  'PWD=/home/dev/shop2\nOLDPWD=/home/dev\nSSH_KEY=~/.ssh/id_ed25519\nMAX_TOKENS=128000',
  'The password is required. The token is invalid. A secret is something hidden.',
  '"jsonwebtoken": "^9.0.2", "js-tokens": "4.0.0", "minipass": "^7.1.2"',
  '.sk-fading-circle-container-element task-{h32}',
];
