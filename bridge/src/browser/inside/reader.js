// Runs beside each page, in a world of its own whose variables the page's scripts cannot reach.
// What it returns is still the page's word, and is checked like any other.
// biome-ignore-all lint/performance/useDomNodeTextContent: only text that is shown may name an element
globalThis.reader ??= (() => {
  const ROLES = /^(button|link|checkbox|radio|switch|tab|menuitem\w*|option|combobox|textbox|slider)$/;
  const NOT_TYPED = /^(button|submit|reset|image|checkbox|radio|file|range|color)$/;
  const MAX_OPTIONS = 60;
  const elements = [];
  const numbers = new Map();
  let marks = [];

  const tidy = (text, length = 120) => `${text ?? ''}`.replace(/\s+/g, ' ').trim().slice(0, length);
  const quoted = (text) => JSON.stringify(tidy(text));
  const styleOf = (element) => getComputedStyle(element);
  const hasPointer = (element) => !!element && styleOf(element).cursor === 'pointer';
  const firstBox = (element) => [...element.getClientRects()].find((box) => box.width) ?? new DOMRect();
  const parentOf = (node) => node.assignedSlot ?? node.parentNode ?? node.host;

  function roleOf(element) {
    const { localName: tag, type } = element;
    if (tag === 'input') return /^(submit|reset|image)$/.test(type) ? 'button' : NOT_TYPED.test(type) ? type : 'field';
    if (tag === 'textarea' || (element.isContentEditable && !element.parentElement?.isContentEditable)) return 'field';
    if (tag === 'select') return 'list';
    if (tag === 'a' && element.hasAttribute('href')) return 'link';
    if (tag === 'button' || tag === 'summary') return 'button';
    const stated = element.getAttribute('role');
    if (ROLES.test(stated)) return stated;
    // Many sites make buttons of plain elements, and only the pointer tells.
    const startsPointer = hasPointer(element) && !hasPointer(element.parentElement);
    return tag !== 'body' && (startsPointer || element.hasAttribute('onclick')) ? 'button' : undefined;
  }

  function nameOf(element) {
    const named = (attribute) => element.getAttribute(attribute);
    const shown = ['field', 'list'].includes(roleOf(element)) ? '' : element.innerText;
    const caption = element.localName === 'input' && roleOf(element) === 'button' ? element.value || element.type : '';
    const label = [...(element.labels?.[0]?.childNodes ?? [])].filter((node) => !node.contains(element));
    const names = [shown, caption, label.map((node) => node.textContent).join(''), named('aria-label')];
    names.push(named('placeholder'), named('title'), element.querySelector('img')?.alt, named('name'));
    return tidy(names.find((name) => tidy(name)));
  }

  function stateOf(element, role) {
    if (element.disabled) return 'disabled';
    if (role === 'link') return tidy(element.href, 500);
    if (role === 'field')
      return element.type === 'password' ? 'password' : `= ${quoted(element.value ?? element.innerText)}`;
    if (role !== 'list') return element.checked || element.ariaChecked === 'true' ? 'checked' : '';
    const options = [...element.options].slice(0, MAX_OPTIONS).map(({ label }) => quoted(label));
    return `= ${quoted(element.selectedOptions[0]?.label)} of ${options.join(', ')}`;
  }

  function boxOf(element) {
    let { x, y, width, height } = firstBox(element);
    for (let view = element.ownerDocument.defaultView; view.frameElement; view = view.parent) {
      const frame = view.frameElement.getBoundingClientRect();
      x += frame.x + view.frameElement.clientLeft;
      y += frame.y + view.frameElement.clientTop;
    }
    return { x, y, width, height };
  }

  function isOnScreen(node) {
    const range = node.ownerDocument.createRange();
    range.selectNode(node);
    const { top, bottom } = range.getBoundingClientRect();
    return bottom > 0 && top < node.ownerDocument.defaultView.innerHeight;
  }

  /** A link or button may be a whole card, of which its name shows only the start. */
  function holdsMore(element) {
    if (element.localName === 'select') return false;
    return tidy(element.innerText, 200).length > 120 || element.querySelector('a, button, input, select, textarea');
  }

  function childrenOf(element) {
    if (element.localName === 'details' && !element.open) return element.querySelectorAll(':scope > summary');
    const assigned = element.localName === 'slot' ? element.assignedNodes() : [];
    return assigned.length > 0 ? assigned : (element.shadowRoot ?? element).childNodes;
  }

  /** `first` numbers this document's elements on from the last one's, so an old reference never finds a new element. */
  function read({ first, onScreen, limit }) {
    const parts = [];
    let length = 0;
    const add = (text, node) => {
      if (node && onScreen && !isOnScreen(node)) return;
      parts.push(text);
      length += text.length;
    };

    function addControl(element, role) {
      if (!numbers.has(element)) numbers.set(element, first + elements.push(element) - 1);
      const words = [`${numbers.get(element)}:`, role, quoted(nameOf(element)), stateOf(element, role)];
      add(` [${words.join(' ').trim()}] `, element);
    }

    function visit(node, style) {
      if (length > limit) return;
      if (node.nodeType === Node.TEXT_NODE && style.visibility === 'visible') {
        add(style.whiteSpace.startsWith('pre') ? node.data : node.data.replace(/\s+/g, ' '), node);
      }
      if (node.nodeType === Node.ELEMENT_NODE) visitElement(node, styleOf(node));
    }

    function visitElement(element, style) {
      const { localName: tag } = element;
      if (style.display === 'none' || tag === 'noscript' || tag === 'style' || tag === 'script') return;
      const isCell = style.display === 'table-cell';
      const edge = isCell || /^(inline|contents)/.test(style.display) ? '' : '\n';
      add(tag === 'br' ? '\n' : edge);
      if (isCell) add(' | ', element);
      if (/^h[1-6]$/.test(tag)) add(`${'#'.repeat(tag[1])} `, element);
      if (tag === 'li') add('- ', element);
      if (tag === 'img' && element.alt) add(` (picture ${quoted(element.alt)}) `, element);
      const framed = tag === 'iframe' || tag === 'frame';
      if (framed && onScreen && !isOnScreen(element)) return;
      // A frame that was not let load keeps its first, empty document.
      if (framed && element.contentDocument?.body?.hasChildNodes()) visit(element.contentDocument.body);
      else if (framed && element.src) add(` (embedded page ${tidy(element.src, 500)}) `, element);
      const role = style.visibility === 'visible' && roleOf(element);
      if (role) addControl(element, role);
      if (!framed && (!role || holdsMore(element))) for (const child of childrenOf(element)) visit(child, style);
      add(edge);
    }

    if (document.body) visit(document.body);
    const lines = parts.join('').slice(0, limit).split('\n');
    const text = lines.map((line) => line.trim()).filter(Boolean);
    const page = { url: location.href.slice(0, 2000), title: tidy(document.title) };
    return { ...page, text: text.join('\n'), cut: length > limit, next: first + elements.length };
  }

  function find({ first, ref }) {
    const element = elements[ref - first];
    return element?.isConnected && element.getClientRects().length > 0 ? element : undefined;
  }

  function destinationOf(element) {
    if (roleOf(element) === 'link') return `${element.href}`;
    if (
      !element.form ||
      (roleOf(element) !== 'field' && roleOf(element) !== 'list' && !/^(submit|image)$/.test(element.type))
    ) {
      return '';
    }
    // A field called "action" hides the form's own property.
    const action = element.getAttribute('formaction') ?? Element.prototype.getAttribute.call(element.form, 'action');
    return URL.parse(action ?? '', element.baseURI)?.href ?? '';
  }

  function isCovered(element) {
    const { x, y, width, height } = firstBox(element);
    let hit = element.getRootNode().elementFromPoint(x + width / 2, y + height / 2);
    while (hit && hit !== element && hit.control !== element) hit = parentOf(hit);
    return !hit;
  }

  function locate(target) {
    const element = find(target);
    if (!element) return null;
    element.scrollIntoView({ block: 'center', inline: 'center', behavior: 'instant' });
    const { x, y, width, height } = boxOf(element);
    const identity = { role: roleOf(element) ?? '', name: nameOf(element), destination: destinationOf(element) };
    return { identity, x: x + width / 2, y: y + height / 2, covered: isCovered(element) };
  }

  /** Outlines the targets in place of the last ones, and gives the part of the document that holds them. */
  function mark({ first, refs }) {
    for (const old of marks) old.cancel();
    const found = refs.flatMap((ref) => find({ first, ref }) ?? []);
    const outline = { outline: '4px solid #e6007e', outlineOffset: '2px' };
    marks = found.map((element) => element.animate([outline, outline], { fill: 'both' }));
    const boxes = found.map(boxOf);
    const left = Math.min(...boxes.map(({ x }) => x));
    const top = Math.min(...boxes.map(({ y }) => y));
    const width = Math.max(...boxes.map((box) => box.x + box.width)) - left;
    const height = Math.max(...boxes.map((box) => box.y + box.height)) - top;
    return found.length > 0 ? { x: left + scrollX, y: top + scrollY, width, height, scrolled: scrollY } : null;
  }

  /** Makes a list's choice or sets a date. Any other field is left ready for keys that replace its text. */
  function enter({ text, ...target }) {
    const element = find(target);
    element?.focus();
    if (!element?.matches(':focus') || element.readOnly) return 'refused';
    if (roleOf(element) === 'list') {
      const isNamed = (option) =>
        [option.label, option.value].some((name) => tidy(name).toLowerCase() === tidy(text).toLowerCase());
      const option = [...element.options].find(isNamed);
      if (!option) return 'refused';
      option.selected = true;
    } else if (/^(date|time|month|week)/.test(element.type)) {
      element.value = text;
      if (element.value !== text) return 'refused';
    } else {
      element.ownerDocument.execCommand('selectAll');
      return 'ready';
    }
    for (const type of ['input', 'change']) element.dispatchEvent(new Event(type, { bubbles: true }));
    return 'done';
  }

  /** Sends the form of a field in which Enter would not, and says whether it did. */
  function submit(target) {
    const element = find(target);
    if (!element?.form || element.localName === 'input') return false;
    HTMLFormElement.prototype.requestSubmit.call(element.form);
    return true;
  }

  /** Moves whatever scrolls at the middle of the screen, and says whether anything did. */
  function scroll({ screens }) {
    const moves = (element) => {
      const before = element.scrollTop;
      element.scrollBy({ top: screens * 0.9 * Math.min(element.clientHeight, innerHeight), behavior: 'instant' });
      return element.scrollTop !== before;
    };
    for (let at = document.elementFromPoint(innerWidth / 2, innerHeight / 2); at; at = at.parentElement) {
      if (/auto|scroll/.test(styleOf(at).overflowY) && moves(at)) return true;
    }
    return moves(document.scrollingElement ?? document.documentElement);
  }

  return { read, locate, mark, enter, submit, scroll };
})();
