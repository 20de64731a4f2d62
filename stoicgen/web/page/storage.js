// What the browser keeps. Drafts go in IndexedDB, since localStorage is full at 5 MB.

const STORES = ["drafts", "titles"]; // apart, so that listing the drafts does not load them
const unsaved = new Map();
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
}

function write(work) {
  return new Promise((oncomplete, onabort) => {
    const transaction = Object.assign(database.transaction(STORES, "readwrite"), { oncomplete, onabort });
    work(...STORES.map((name) => transaction.objectStore(name)));
    transaction.commit(); // at once, so that a page that is closing still saves
  });
}

const store = (name) => database.transaction(name).objectStore(name);

export async function saveDraft(draft, title) {
  unsaved.set(draft.id, draft);
  await write((drafts, titles) => [drafts.put(draft), titles.put(title)]);
  unsaved.delete(draft.id);
}

export const loadDraft = async (id) => unsaved.get(id) ?? (database && result(store("drafts").get(id)));
export const deleteDraft = (id) => write((...stores) => stores.forEach((each) => each.delete(id)));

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
