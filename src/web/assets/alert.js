// The banner for what has no place of its own on a page. Each source takes its message back itself.

import { NO_ANSWER, byId, fill, hasStatus, isAbort, messageOf, onClick, prose } from './page.js';

/** From the most urgent: lost contact with the lab, an action that failed, and a restart. */
const messages = { contact: '', action: '', restart: '' };

/**
 * @param {keyof typeof messages} source
 * @param {string} message Empty once its cause has gone.
 */
export function setAlert(source, message) {
  messages[source] = message;
  const shown = Object.values(messages).find(Boolean) ?? '';
  fill('alert-text', ...prose(shown));
  byId('alert', HTMLElement).hidden = !shown;
  byId('dismiss', HTMLElement).hidden = Boolean(messages.contact);
}

/** @param {unknown} error */
export function showError(error) {
  if (!isAbort(error))
    setAlert(hasStatus(error, NO_ANSWER) ? 'contact' : 'action', messageOf(error));
}

/** To be called as the user goes on to something else. */
export function clearError() {
  setAlert('action', '');
}

const dismiss = () => setAlert(messages.action ? 'action' : 'restart', '');

onClick('dismiss', dismiss);
addEventListener('keydown', (event) => event.key === 'Escape' && dismiss());
addEventListener('error', (event) => showError(event.error ?? event.message));
addEventListener('unhandledrejection', (event) => {
  event.preventDefault();
  showError(event.reason);
});
