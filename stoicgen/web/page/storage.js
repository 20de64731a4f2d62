// What the browser keeps. Drafts go in IndexedDB, since localStorage is full at 5 MB.

const STORES = ["drafts", "titles"]; // apart, so that listing the drafts does not load them
const LEFT_OVER = "unsaved ";
const unsaved = new Map(); // by id: a draft and its title, until the database has them
let database;

const result = (request) =>
  new Promise((resolve, reject) => Object.assign(request, { onsuccess: () => resolve(request.result), onerror: reject }));

export async function openStorage() {
  try {
    const request = indexedDB.open("stoicgen");
    request.onupgradeneeded = () => STORES.forEach((name) => request.result.createObjectStore(name, { keyPath: "id" }));
    database = await result(request);
  } catch {
    // The page works without it, and each attempt to save says that it failed.
  }
  await saveLeftOvers().catch(() => {});
  addEventListener("pagehide", leaveUnsaved);
  addEventListener("beforeunload", leaveUnsaved);
}

/** A page that closes loses the writes that are still queued. localStorage takes them at once, for the next page. */
function leaveUnsaved(event) {
  try {
    for (const [id, entry] of unsaved) localStorage.setItem(LEFT_OVER + id, JSON.stringify(entry));
  } catch {
    event.preventDefault(); // the browser asks whether to leave
  }
}

async function saveLeftOvers() {
  for (const key of Object.keys(localStorage).filter((each) => each.startsWith(LEFT_OVER))) {
    const { draft, title } = JSON.parse(localStorage.getItem(key));
    const isOutdated = (await draftTitles()).some(({ id, saved }) => id === title.id && saved > title.saved);
    if (!isOutdated) await saveDraft(draft, title);
    localStorage.removeItem(key);
  }
}

function write(work) {
  return new Promise((oncomplete, onabort) => {
    const transaction = Object.assign(database.transaction(STORES, "readwrite"), { oncomplete, onabort });
    work(...STORES.map((name) => transaction.objectStore(name)));
  });
}

const store = (name) => database.transaction(name).objectStore(name);

export async function saveDraft(draft, title) {
  unsaved.set(draft.id, { draft, title });
  await write((drafts, titles) => [drafts.put(draft), titles.put(title)]);
  if (unsaved.get(draft.id)?.title === title) unsaved.delete(draft.id);
}

export const loadDraft = async (id) => unsaved.get(id)?.draft ?? (database && result(store("drafts").get(id)));

export function deleteDraft(id) {
  unsaved.delete(id);
  return write((...stores) => stores.forEach((each) => each.delete(id)));
}

/** The newest first. */
export async function draftTitles() {
  return database ? (await result(store("titles").getAll())).sort((one, other) => other.saved - one.saved) : [];
}

/** A small value. Each tab has its own, and a new tab starts with the last that any tab kept. */
export function keep(key, value) {
  try {
    for (const place of [sessionStorage, localStorage]) place.setItem(key, JSON.stringify(value));
  } catch {
    // No draft depends on it.
  }
}

export function kept(key) {
  try {
    return JSON.parse(sessionStorage.getItem(key) ?? localStorage.getItem(key));
  } catch {
    return null;
  }
}
