/** Shaped like `light.kitchen`, and no part of a path, an address or a longer dotted name. */
const ENTITY_ID = /(?<![\w./@-])([a-z][a-z\d_]{2,}\.[a-z\d_]+)(?![\w/@-]|\.\w)/;

/** The parts at odd places may be entity ids. Only Home Assistant knows whether they are. */
export const splitEntityIds = (text: string) => text.split(ENTITY_ID);

export const mayBeEntityId = (text: string) => ENTITY_ID.exec(text)?.[0] === text;
