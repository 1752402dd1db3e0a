import path from 'node:path';
import type { Machine } from '../../../system/environment';
import { exists, removeTree } from '../../../system/files';
import { copyTree, moveTree } from '../../../system/move';
import { findPowerShell, runPowerShell } from '../../../system/powershell';

// The path travels in a variable, so that no character of it is ever read as PowerShell.
const RECYCLE = `
  $ErrorActionPreference = 'Stop'
  Add-Type -AssemblyName Microsoft.VisualBasic
  [Microsoft.VisualBasic.FileIO.FileSystem]::DeleteDirectory($env:PAYLOAD, 'OnlyErrorDialogs', 'SendToRecycleBin')
  $name = Split-Path -Leaf $env:PAYLOAD
  $bin = (New-Object -ComObject Shell.Application).Namespace(10)
  if ($bin.Items() | Where-Object { $_.Name -eq $name }) { 'recycled' }`;

export function hasRecycleBin(machine: Machine): boolean {
  return findPowerShell(machine) !== undefined;
}

export function recycleBinOf(payload: string): string {
  return path.join(path.parse(payload).root, '$Recycle.Bin');
}

function safetyCopyOf(payload: string): string {
  return `${payload}.safety`;
}

/**
 * Windows silently erases what the bin cannot hold. So links to every file are kept until the bin
 * lists the folder; if it does not, the payload is as it was.
 */
export async function recycle(machine: Machine, payload: string): Promise<void> {
  const safety = safetyCopyOf(payload);
  try {
    await copyTree(payload, safety);
    const printed = await runPowerShell(machine, RECYCLE.trim().replace(/\n\s*/g, '; '), {
      variables: { PAYLOAD: payload },
      timeoutMs: 120_000,
    });
    if (!printed.includes('recycled') || (await exists(payload)))
      throw new Error('the Recycle Bin did not take it');
  } catch (error) {
    await undoInterruptedRecycle(payload);
    throw error;
  }
  // Renamed first, so that a half-removed copy can never be taken for the payload.
  await moveTree(safety, `${payload}.spent`);
  await removeTree(`${payload}.spent`);
}

export async function isRecycleInterrupted(payload: string): Promise<boolean> {
  return (await exists(safetyCopyOf(payload))) || exists(`${payload}.spent`);
}

export async function undoInterruptedRecycle(payload: string): Promise<void> {
  await removeTree(`${payload}.spent`);
  await moveTree(safetyCopyOf(payload), payload);
}
