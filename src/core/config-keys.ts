/** The keys of `config.json`. Each has an editor setting of the same name. */
export const CONFIG_KEYS = [
  'trash',
  'trashRoot',
  'extraRoots',
  'allowUnconfirmedPurge',
  'retentionDays',
] as const;

export type ConfigKey = (typeof CONFIG_KEYS)[number];
