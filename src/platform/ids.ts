import { randomInt } from 'node:crypto';

/** No letters that are mistaken for digits, and no vowels, so that no id is a word. */
const LETTERS = 'bcdfghjkmnpqrstvwxz';
const CHARACTERS = `${LETTERS}23456789`;

/** It starts with a letter, so that nothing reads it as a number. */
export function newId(length = 12): string {
  const pick = (from: string) => from.charAt(randomInt(from.length));
  return pick(LETTERS) + Array.from({ length: length - 1 }, () => pick(CHARACTERS)).join('');
}
