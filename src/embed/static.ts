/** A static model: a text's vector is the weighted sum of its tokens' rows. */
import { fold, isStopWord, partsOf, wordsOf } from "../core/terms.ts";
import type { Model } from "./model.ts";
import type { Row, Table } from "./table.ts";
import { quantise } from "./vector.ts";

const WORD_CHARS = 30;
const REMEMBERED_WORDS = 100_000;

/** WordPiece: the longest token first, then the longest continuations. */
function splitWord(table: Table, word: string): Row[] {
  if (word.length > WORD_CHARS || isStopWord(word)) return [];
  const rows: Row[] = [];
  for (let from = 0, to = word.length; from < word.length; to--) {
    if (to === from) return [];
    const row = table.find((from > 0 ? "##" : "") + word.slice(from, to));
    if (!row) continue;
    rows.push(row);
    [from, to] = [to, word.length + 1];
  }
  // What falls into crumbs is a hash or a number, and the crumbs mean something else.
  return rows.length * 2 > word.length ? [] : rows;
}

export function staticModel(name: string, table: Table): Model {
  const known = new Map<string, Row[]>();

  function findRows(word: string): Row[] {
    let rows = known.get(word);
    if (rows) return rows;
    if (known.size >= REMEMBERED_WORDS) known.clear();
    rows = partsOf(word).flatMap((part) => splitWord(table, fold(part)));
    known.set(word, rows);
    return rows;
  }

  function embedText(text: string): Int8Array {
    const sum = new Float32Array(table.width);
    for (const { weight, direction } of new Set(wordsOf(text).flatMap(findRows)))
      for (let i = 0; i < sum.length; i++) (sum[i] as number) += weight * (direction[i] as number);
    return quantise(sum);
  }

  return {
    name,
    embed: async (texts) => texts.map(embedText),
    knows: (word) => table.find(word) !== undefined,
    related: (word) => table.find(word)?.related ?? [],
  };
}
