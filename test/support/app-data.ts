/** Where desktop programs keep their data on this system, below the home. */
export const APP_DATA =
  { darwin: 'Library/Application Support', win32: 'AppData/Roaming' }[process.platform as string] ??
  '.config';
