// The bytes that have been read for an app, and not yet handed over.

export class Backlog {
  /** @type {Uint8Array[]} */
  chunks = [];
  size = 0;

  /** @param {Uint8Array} bytes */
  add(bytes) {
    this.chunks.push(bytes);
    this.size += bytes.length;
  }

  /** An untapped body hands a slow reader its whole backlog at once, so a tapped one does too. */
  takeAll() {
    const all = new Uint8Array(this.size);
    let offset = 0;
    for (const bytes of this.chunks) {
      all.set(bytes, offset);
      offset += bytes.length;
    }
    this.chunks = [];
    this.size = 0;
    return all;
  }
}
