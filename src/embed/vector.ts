/** Vector maths. A vector has one byte per dimension, and is stored as one sign bit each. Only direction counts. */

type Vector = Float32Array | Int8Array;

export function dot(a: Vector, b: Vector): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += (a[i] as number) * (b[i] as number);
  return sum;
}

export function quantise(vector: Float32Array): Int8Array {
  let largest = 0;
  for (let i = 0; i < vector.length; i++) largest = Math.max(largest, Math.abs(vector[i] as number));
  const bytes = new Int8Array(vector.length);
  for (let i = 0; i < vector.length; i++) bytes[i] = Math.round(((vector[i] as number) * 127) / largest);
  return bytes;
}

/** Padded to whole 64-bit words, which sqlite-vec compares fastest. */
export function packSigns(vector: Int8Array): Int32Array {
  const signs = new Int32Array(Math.ceil(vector.length / 64) * 2);
  for (let i = 0; i < vector.length; i++) if ((vector[i] as number) > 0) (signs[i >> 5] as number) |= 1 << (i & 31);
  return signs;
}

/** The dot product with a vector of 1 and -1, given as its bits. */
export function dotSigns(vector: Int8Array, signs: Uint8Array): number {
  let sum = 0;
  for (let i = 0; i < vector.length; i++)
    sum += (vector[i] as number) * ((((signs[i >> 3] as number) >> (i & 7)) & 1) * 2 - 1);
  return sum;
}

/** How many bits differ between `words` words of `a` and of `b`, from the given offsets. */
export function hamming(a: Int32Array, aFrom: number, b: Int32Array, bFrom: number, words: number): number {
  let distance = 0;
  for (let i = 0; i < words; i++) {
    let bits = (a[aFrom + i] as number) ^ (b[bFrom + i] as number);
    bits = (bits - ((bits >>> 1) & 0x55555555)) | 0;
    bits = (bits & 0x33333333) + ((bits >>> 2) & 0x33333333);
    distance += Math.imul((bits + (bits >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
  }
  return distance;
}
