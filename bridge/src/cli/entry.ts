// The bundle's entry. V8 must have its settings before the rest loads, or its heap has grown already.
import { beginStartUp } from './engine.ts';

beginStartUp();
await import('./main.ts');
