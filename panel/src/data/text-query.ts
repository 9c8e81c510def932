/** In hexadecimal, since Home Assistant takes a URL that holds "Reunion selection (1).jpg" for an attack. */
export function textQuery(name: 'path' | 'q', text: string): string {
  const bytes = Array.from(new TextEncoder().encode(text), (byte) => byte.toString(16).padStart(2, '0'));
  return `${name}_hex=${bytes.join('')}`;
}
