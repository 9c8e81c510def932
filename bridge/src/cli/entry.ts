// The bundle's entry. V8 must hear this before the rest loads, or its heap has grown already.
import { setFlagsFromString } from 'node:v8';

// The Bridge mostly waits. Maglev compiles what is hot, and the second optimiser would take 5 MB more.
setFlagsFromString('--optimize-for-size --no-turbofan');

await import('./main.ts');
