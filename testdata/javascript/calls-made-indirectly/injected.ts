export class C {
  private f: typeof fetch;
  constructor(o: { fetch?: typeof fetch } = {}) {
    this.f = o.fetch ?? globalThis.fetch.bind(globalThis);
  }
  get() {
    return this.f("http://x/a");
  }
}
