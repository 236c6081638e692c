import axios from "axios";
function Retry(n: number) {
  return (_t: any, _k: string, d: PropertyDescriptor) => {
    const o = d.value;
    d.value = async function (...a: any[]) {
      for (let i = 0; ; i++) {
        try {
          return await o.apply(this, a);
        } catch (e) {
          if (i >= n) throw e;
          await new Promise((r) => setTimeout(r, 200));
        }
      }
    };
    return d;
  };
}
export class A {
  @Retry(3) async f() {
    return axios.post("http://x/a", {}, { timeout: 100 });
  }
}
