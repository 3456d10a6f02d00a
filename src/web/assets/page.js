// What every page's script needs: its elements, its address and the server.

/**
 * @typedef {object} Failure
 * @property {string} message
 * @property {[number, number] | null} [place] The line and the column in a config.
 */

/** The statuses of a failed request that a page tells apart. */
export const NO_ANSWER = 0;
export const BUSY = 429;
const PROGRAM_FAILED = 502;

/** A request that has failed. */
class RequestError extends Error {
  /**
   * @param {string} message
   * @param {number} status That of HTTP, or 0 if the server did not answer.
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} kind
 * @returns {T}
 */
export function byId(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`the page has no #${id}`);
  return found;
}

/**
 * Text only ever enters a page through here and `textContent`, so it stays text.
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Partial<HTMLElementTagNameMap[K]>} properties
 * @param {...(Node | string)} children
 */
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * A message whose names stand between backticks.
 * @param {string} text
 */
export function prose(text) {
  return text.split('`').map((piece, nth) => (nth % 2 ? make('code', {}, piece) : piece));
}

/**
 * Gives an element these children, unless it has equal ones: those keep the focus and a selection,
 * and are not read aloud again.
 * @param {string} id
 * @param {...(Node | string)} children
 */
export function fill(id, ...children) {
  const element = byId(id, HTMLElement);
  const fresh = /** @type {HTMLElement} */ (element.cloneNode());
  fresh.append(...children);
  if (!fresh.isEqualNode(element)) element.replaceChildren(...fresh.childNodes);
}

/**
 * @param {string} id
 * @param {() => unknown} act
 */
export function onClick(id, act) {
  byId(id, HTMLElement).addEventListener('click', act);
}

/**
 * Whether a text has each of the words that someone has typed.
 * @param {string} text
 * @param {string} words
 */
export function hasWords(text, words) {
  const lower = text.toLowerCase();
  return words
    .toLowerCase()
    .split(/\s+/)
    .every((word) => lower.includes(word));
}

/**
 * A query of the values that are not empty. A list repeats its key.
 * @param {Record<string, string | number | (string | number)[] | undefined>} values
 */
export function queryOf(values) {
  const pairs = Object.entries(values).flatMap(([key, value]) =>
    [value ?? ''].flat().map((item) => [key, String(item)]),
  );
  return new URLSearchParams(pairs.filter(([, value]) => value !== ''));
}

/**
 * Rewrites the address, so that a reload or Back restores what it says.
 * @param {URLSearchParams} query
 * @param {object | null} unlisted What the tab's history keeps beside it.
 */
export function setAddress(query, unlisted = null) {
  const search = query.size > 0 ? `?${query}` : '';
  // Browsers limit how often it may be rewritten.
  const isSame =
    search === location.search && JSON.stringify(unlisted) === JSON.stringify(history.state);
  if (!isSame) history.replaceState(unlisted, '', location.pathname + search);
}

/**
 * @param {string} path
 * @param {RequestInit} options
 */
async function request(path, options) {
  const response = await fetch(path, options).catch((error) => {
    if (options.signal?.aborted) throw error;
    throw new RequestError(
      'The lab does not answer. It may have stopped, or moved to another address.',
      NO_ANSWER,
    );
  });
  if (response.ok) return response;

  const isJson = response.headers.get('content-type') === 'application/json';
  const message = isJson ? (await response.json()).message : await response.text();
  throw new RequestError(message, response.status);
}

/**
 * A GET, or with a `body` a POST. If the server refuses, it throws the server's message.
 * @param {string} path
 * @param {object} [body] Sent as JSON, unless it is a file.
 * @param {AbortSignal} [signal]
 * @returns {Promise<any>}
 */
export async function ask(path, body, signal) {
  const content =
    body instanceof Blob
      ? { body }
      : { body: JSON.stringify(body), headers: { 'content-type': 'application/json' } };
  return (await request(path, body ? { method: 'POST', signal, ...content } : { signal })).json();
}

/**
 * Replaces a part of the page by what the server would send now.
 * @param {string} id
 */
export async function refresh(id) {
  const html = await (await request(location.href, {})).text();
  const fresh = new DOMParser().parseFromString(html, 'text/html').getElementById(id);
  if (fresh) byId(id, HTMLElement).replaceWith(fresh);
}

/**
 * Has the browser save a text as a file.
 * @param {string} name
 * @param {string} text
 * @param {string} type
 */
export function download(name, text, type) {
  make('a', { href: URL.createObjectURL(new Blob([text], { type })), download: name }).click();
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * Whether an error only means that the request was aborted.
 * @param {unknown} error
 */
export function isAbort(error) {
  return error instanceof DOMException && error.name === 'AbortError';
}

/**
 * @param {unknown} error
 * @param {number} status
 */
export function hasStatus(error, status) {
  return error instanceof RequestError && error.status === status;
}

/**
 * @typedef {object} PlayerFailure Why an opponent or a judge has not answered.
 * @property {string} message
 * @property {boolean} mayRecover Whether to try again unasked. A program that has failed is not
 *   started over and over.
 */

/**
 * @param {unknown} error
 * @returns {PlayerFailure}
 */
export function playerFailure(error) {
  return { message: messageOf(error), mayRecover: !hasStatus(error, PROGRAM_FAILED) };
}
