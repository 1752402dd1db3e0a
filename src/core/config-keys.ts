/** The keys of `config.json`. Each has an editor setting of the same name. */
export const CONFIG_KEYS = [
  'trash',
  'trashRoot',
  'extraRoots',
  'allowUnconfirmedPurge',
  'retentionDays',
  'safetyNet',
  'safetyNetLimitMB',
] as const;

/** Which sessions get a safety copy. */
export const SAFETY_NETS = ['off', 'pinned', 'all'] as const;

export type SafetyNet = (typeof SAFETY_NETS)[number];

export type ConfigKey = (typeof CONFIG_KEYS)[number];
