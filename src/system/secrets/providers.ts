// The formats that secretlint lacks, or has only at some of their lengths. A key with no mark of its
// own, as at Mistral, Cohere or Datadog, is found by the name beside it.

/** Where a pattern has a group, that is the secret. The first row that fits names it. */
export const PROVIDERS: readonly (readonly [kind: string, pattern: RegExp])[] = [
  // A private key's lines may have headers before them and anything but letters between, and no end.
  [
    'privatekey',
    /-----BEGIN [A-Z ]{0,12}PRIVATE KEY(?: BLOCK)?-----(?:\s*[A-Z][\w-]+: [^\n]*){0,4}[^A-Za-z\d]{0,40}[A-Za-z\d+/]{40,}(?:[^A-Za-z\d_+/]{1,40}(?:[A-Za-z\d+/]{16,}(?!\w)|[A-Za-z\d+/]{1,15}(?==|\s*-----END)))*=*(?:\s*-----END [A-Z ]+-----)?/,
  ],

  // Models
  ['anthropic', /sk-ant-[a-z]{3,6}\d\d-[\w-]{32,}/],
  ['openrouter', /sk-or-(?:v\d-)?[A-Za-z\d]{32,}/],
  ['openai', /sk-(?:proj|svcacct|admin|None)-[\w-]{32,}/],
  ['langfuse', /sk-lf-[\da-f-]{36}/],
  ['deepseek-or-dashscope', /sk-[\da-f]{32}(?![\w-])/],
  [
    'openai-style',
    /sk-(?:[a-z]{2,8}\d{0,2}-)?(?=[A-Za-z\d]{0,40}\d|[A-Za-z]{32})[A-Za-z\d]{20}[\w-]*/,
  ],
  ['google', /AIza[\w-]{35}/],
  ['google', /AQ\.Ab[\w-]{40,}/],
  ['google-oauth', /(?:GOCSPX-[\w-]{28}|ya29\.[\w.-]{40,}[\w-]|1\/\/0[\w-]{40,})/],
  ['xai', /xai-[A-Za-z\d]{40,}/],
  ['groq', /gsk_[A-Za-z\d]{40,}/],
  ['huggingface', /(?:hf|api_org)_[A-Za-z\d]{30,}/],
  ['perplexity', /pplx-[A-Za-z\d]{40,}/],
  ['replicate', /r8_[A-Za-z\d]{35,}/],
  ['fireworks', /fw_[A-Za-z\d]{22,}/],
  ['together', /tgp_v\d_[\w-]{40,}/],
  ['cerebras', /csk-[a-z\d]{40,}/],
  ['nvidia', /nvapi-[\w-]{60,}/],
  ['elevenlabs', /sk_[\da-f]{48}/],
  ['voyage', /pa-[\w-]{43}(?![\w-])/],
  ['jina', /jina_[\w-]{50,}/],
  ['pinecone', /pcsk_\w{40,}/],
  ['langsmith', /lsv2_(?:pt|sk)_[\da-f]{32}_[\da-f]{10}/],
  ['tavily', /tvly-(?:dev-|prod-)?[A-Za-z\d]{30,}/],
  ['firecrawl', /fc-[\da-f]{32}(?![\w-])/],
  ['wandb', /wandb_v1_\w{60,}/],
  ['wandb', /wandb login (?:--relogin )?([\da-f]{40})(?!\w)/],
  ['kaggle', /"username": ?"[\w.-]+",\s*"key": ?"([\da-f]{32})"/],
  ['e2b', /e2b_[\da-f]{40}/],
  ['runpod', /rpa_[A-Za-z\d]{40,}/],
  ['context7', /ctx7sk-[\da-f-]{36}/],
  ['zhipu', /[\da-f]{32}\.[A-Za-z\d]{16}(?![\w.-])/],
  ['bedrock', /(?:ABSK[A-Za-z\d+/]{100,}={0,2}|bedrock-api-key-[A-Za-z\d+/]{40,}={0,2})/],

  // Clouds and hosting
  ['aws', /(?:AKIA|ASIA)[A-Z\d]{16}["']?[\s,:|]{1,6}["']?([A-Za-z\d+/]{40})(?![\w+/])/],
  ['azure', /[\w~.-]{3}\dQ~[\w~.-]{31,34}/],
  ['azure', /[A-Za-z\d]{52}JQQJ99[A-Za-z\d]{26,}/],
  ['azure', /[?&]?sig=([A-Za-z\d%]{43,}(?:%3D|=))/],
  ['alibaba', /LTAI[A-Za-z\d]{16,20}(?!\w)/],
  ['tencent', /AKID[A-Za-z\d]{32}(?!\w)/],
  ['digitalocean', /do[opr]_v1_[\da-f]{64}/],
  ['heroku', /HRKU-[\w-]{36,}/],
  ['netlify', /nf[pcoub]_[A-Za-z\d]{36,}/],
  ['fly', /(?:fo1_[\w-]{43}|fm[12][ar]?_[A-Za-z\d+/]{100,}={0,2})/],
  ['render', /rnd_[A-Za-z\d]{24,}/],
  ['cloudflare', /v1\.0-[\da-f]{24}-[\da-f]{146}/],
  ['cloudflare', /cf(?:k|ut|at)_[A-Za-z\d]{40,}/],
  ['cloudflare', /eyJhIjoi[A-Za-z\d+/]{150,}={0,2}/],
  ['terraform', /[A-Za-z\d]{14}\.atlasv1\.[\w=-]{60,}/],
  ['pulumi', /pul-[\da-f]{40}/],
  ['doppler', /dp\.(?:pt|st|ct|sa|scim|audit)\.(?:[\w-]{2,35}\.)?[A-Za-z\d]{40,}/],
  ['vault', /hv[sbr]\.[\w-]{24,}/],
  ['age', /AGE-SECRET-KEY-1[A-Z\d]{58}/],

  // Source hosts and builds
  ['github', /(?:gh[pousr]_[A-Za-z\d]{36,}|github_pat_\w{60,})/],
  ['github', /[\da-f]{40}(?=(?::x-oauth-basic)?@github\.com)/],
  [
    'gitlab',
    /gl(?:pat|dt|rt|ptt|cbt|ft|oas|soat|imt|agent|ffct)-[\w-]{20,}(?:\.[\da-z]{2}\.[\da-z]{9})?/,
  ],
  ['atlassian', /AT(?:ATT|CTT)3[\w=-]{100,}/],
  ['bitbucket', /ATBB[A-Za-z\d]{28,}/],
  ['circleci', /CCI(?:PAT|PRJ)_\w{40,}/],
  ['buildkite', /bk(?:ua|a[a-z]{1,2})_[A-Za-z\d]{40,}/],
  ['sonar', /sq[upa]_[\da-f]{40}/],
  ['sourcegraph', /sgp_(?:\w{5,16}_)?[\da-f]{40}/],
  ['postman', /PMAK-[\da-f]{24}-[\da-f]{34}/],

  // Package registries
  ['pypi', /pypi-Ag[\w-]{50,}/],
  ['rubygems', /rubygems_[\da-f]{48}/],
  ['crates', /cio[A-Za-z\d]{32}(?!\w)/],
  ['nuget', /oy2[a-z\d]{43}(?!\w)/],
  ['docker', /dckr_(?:pat|oat)_[\w-]{27,}/],
  ['artifactory', /(?:AKCp[A-Za-z\d]{60,}|cmVmdGtu[A-Za-z\d]{50,})/],
  ['clojars', /CLOJARS_[a-z\d]{60}/],

  // Payments
  ['stripe', /(?:[sr]k_(?:live|test|prod)_[A-Za-z\d]{20,}|whsec_[A-Za-z\d+/]{24,}={0,2})/],
  ['square', /(?:sq0(?:atp|csp)-[\w-]{22,}|EAAA[\w-]{60}(?![\w+/-]))/],
  ['braintree', /access_token\$(?:production|sandbox)\$[a-z\d]{16}\$[\da-f]{32}/],
  ['paddle', /pdl_(?:live|sdbx)_apikey_\w{40,}/],
  ['plaid', /access-(?:sandbox|development|production)-[\da-f-]{36}/],
  ['mercadopago', /APP_USR-\d{10,}-\d{6}-[\da-f]{32}-\d+/],

  // Mail and messages
  ['sendgrid', /SG\.[\w-]{20,24}\.[\w-]{39,50}/],
  ['mailgun', /(?:key-[\da-f]{32}|[\da-f]{32}-[\da-f]{8}-[\da-f]{8})(?![\w-])/],
  ['mailchimp', /[\da-f]{32}-us\d{1,2}(?!\w)/],
  ['brevo', /x(?:key|smtp)sib-[\da-f]{64}-[A-Za-z\d]{16}/],
  ['resend', /re_(?:[A-Za-z\d]{8}_[A-Za-z\d]{24}|[A-Za-z\d]{30,36})(?!\w)/],
  ['mailersend', /mlsn\.[\da-f]{64}/],
  ['twilio', /SK[\da-f]{32}(?!\w)/],

  // Chat
  ['slack', /(?:xoxe\.)?(?:xox[a-z]|xapp)-\d[A-Za-z\d-]{20,}/],
  [
    'slack',
    /hooks\.slack\.com\/(?:services|workflows|triggers)\/(?:[A-Z\d]+\/){2,3}([A-Za-z\d]{20,})/,
  ],
  ['discord', /[MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27,40}(?![\w-])/],
  ['discord', /discord(?:app)?\.com\/api\/webhooks\/\d+\/([\w-]{60,})/],
  ['teams', /IncomingWebhook\/([\da-f]{32})(?!\w)/],
  ['telegram', /(?:bot)?(\d{8,10}:[\w-]{35})(?![\w-])/],
  ['meta', /EAA[A-Za-z][A-Za-z\d]{90,}(?![\w+/=])/],
  ['x', /A{21}[A-Za-z\d%]{60,}(?![\w+/=])/],

  // Databases
  ['supabase', /(?:sbp_(?:v0_|oauth_)?[\da-f]{40}|sb_secret_[\w-]{22,})/],
  ['planetscale', /pscale_(?:pw|tkn|oauth)_[\w.-]{31,}\w/],
  ['neon', /(?:npg_[A-Za-z\d]{12,}|napi_[a-z\d]{60,})/],
  ['aiven', /AVNS_[\w-]{16,}/],
  ['airtable', /pat[A-Za-z\d]{14}\.[\da-f]{64}/],

  // Other services
  ['sentry', /sntry[su]_[\w+/=]{60,}/],
  ['newrelic', /NR(?:AK|II|AA)-[\w-]{27,}/],
  ['posthog', /phx_[A-Za-z\d]{40,}/],
  ['mapbox', /sk\.eyJ[\w-]{20,}\.[\w-]{20,}/],
  ['notion', /(?:secret_[A-Za-z\d]{43}|ntn_[A-Za-z\d]{40,})(?!\w)/],
  ['hubspot', /pat-(?:na|eu)\d-[\da-f-]{36}/],
  ['dropbox', /sl\.(?:u\.)?[\w-]{130,}/],
  ['apify', /apify_api_[A-Za-z\d]{36}/],
  ['adafruit', /aio_[A-Za-z\d]{28}(?!\w)/],
  ['laravel', /base64:([A-Za-z\d+/]{43}=)/],

  // Anyone's
  ['jwt', /eyJ[\w-]{8,}\.eyJ[\w-]{6,}\.[\w-]{20,}/],
  // The start of a PEM file in base64, as Kubernetes keeps one, if it is a private key's.
  [
    'privatekey',
    /LS0tLS1CRUdJTiB(?:QUklWQVRF|SU0EgUFJJ|FQyBQUklW|PUEVOU1NI)[A-Za-z\d+/]{100,}={0,2}/,
  ],
];
