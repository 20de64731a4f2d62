// Asking for rounds. The draft changes only as they arrive, so a failure costs nothing that was there.

import { models, rounds } from "./api.js";
import { begin, checksum, draft, newDraft, newId, replace } from "./draft.js";

// Characters. The server reads them all again for each request, and the members recall far fewer.
const RUNNING_TEXT = 4000;
const followsOn = ({ separate }) => models.kind !== "items" && !separate;

/**
 * Rounds from `at` on, each in place of the step that was there, unless `spares` says that it stays.
 * With a seed, they start a new draft. One Undo takes them all back.
 */
export async function* run({ at, count, seed, settings, spares = () => false }, signal) {
  let fresh = seed === undefined ? null : newDraft({ seed });
  const old = (fresh ?? draft).steps;
  const change = newId();
  const text = old.slice(0, at);
  while (text.length < at + count) {
    const toSpared = old.slice(text.length).findIndex(spares);
    if (toSpared === 0) {
      text.push(old[text.length]);
      continue;
    }
    const sentences = Math.min(models.limits.sentences, at + count - text.length, toSpared < 0 ? count : toSpared);
    for await (const round of rounds({ ...request(fresh ?? draft, text, settings), sentences }, signal)) {
      const { candidates, contestants, voice, guide, warning, winner } = round;
      const separator = old[text.length]?.separator ?? round.separator;
      const history = { candidates, contestants, voice, settings, after: checksum(text) };
      text.push({ separator, text: winner.text, guide, round: history });
      if (fresh) begin(fresh);
      fresh = null;
      Object.assign(draft, { randomSeed: round.random_seed, voice: settings.voice || !followsOn(settings) ? null : voice });
      replace(at, text.length - at, text.slice(at), change);
      yield { count: text.length - at, warning };
    }
  }
}

function request({ seed, randomSeed, voice }, steps, settings) {
  const written = lastTexts(steps, Math.min(models.limits.characters, followsOn(settings) ? RUNNING_TEXT : Infinity));
  const isWhole = written.length === steps.length && written[0] === steps[0]?.text;
  return {
    ...settings,
    written,
    seed: isWhole || !followsOn(settings) ? seed : "",
    random_seed: isWhole ? randomSeed : null, // the server counts rounds from `written`, and would repeat its draws
    voice: settings.voice ?? (followsOn(settings) && models.voices.includes(voice) ? voice : null),
  };
}

/** The steps at the text's end that fit in so many characters. */
function lastTexts(steps, room) {
  const texts = [];
  for (const { text } of steps.slice(-models.limits.written).reverse()) {
    if (texts.length && text.length > room) break;
    texts.push([...text].slice(-room).join(""));
    room -= text.length;
  }
  return texts.reverse();
}
