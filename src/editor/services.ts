import type * as vscode from 'vscode';
import type { RegistryApi } from '../core/api';
import type { Environment } from '../system/environment';
import type { SearchView } from './sidebar/search-view';
import type { SessionModel } from './sidebar/session-model';
import type { Views } from './sidebar/views';

export interface Services {
  extension: vscode.ExtensionContext;
  registry: RegistryApi;
  model: SessionModel;
  views: Views;
  search: SearchView;
  log: vscode.LogOutputChannel;
  machine: Environment;
}
