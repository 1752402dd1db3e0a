import { enableCodeCache } from './code-cache';
import { thisMachine } from './machine';

// This stays tiny, since only what is loaded after it comes from the code cache.
enableCodeCache(thisMachine());
void import('./cli-main');
