// What every page's script needs: its elements, the server, and a place for errors.

/**
 * @typedef {object} Failure
 * @property {string} message
 * @property {[number, number] | null} [place] The line and the column in a config.
 */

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
 * A message of the server, whose names stand between backticks.
 * @param {string} text
 */
export function prose(text) {
  return text.split('`').map((piece, nth) => (nth % 2 ? make('code', {}, piece) : piece));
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
  const sent = fetch(path, body ? { method: 'POST', signal, ...content } : { signal });
  const response = await sent.catch((error) => {
    throw signal?.aborted
      ? error
      : new Error('The lab does not answer. Is `fliplab serve` running?');
  });

  if (response.ok) return response.json();
  const isJson = response.headers.get('content-type') === 'application/json';
  throw new Error(isJson ? (await response.json()).message : await response.text());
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

const alert = byId('alert', HTMLElement);

/** @param {unknown} error */
export function showError(error) {
  if (isAbort(error)) return;
  byId('alert-text', HTMLElement).replaceChildren(...prose(messageOf(error)));
  alert.hidden = false;
}

export function dismiss() {
  alert.hidden = true;
}

byId('dismiss', HTMLElement).addEventListener('click', dismiss);
addEventListener('keydown', (event) => event.key === 'Escape' && dismiss());
addEventListener('error', (event) => showError(event.error ?? event.message));
addEventListener('unhandledrejection', (event) => {
  event.preventDefault();
  showError(event.reason);
});
