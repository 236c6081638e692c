import axios from "axios";
function withRetry<A extends any[], R>(fn: (...a: A) => Promise<R>) {
  return async (...a: A) => {
    let last;
    for (let i = 0; i < 3; i++) {
      try {
        return await fn(...a);
      } catch (e) {
        last = e;
      }
    }
    throw last;
  };
}
export const post = withRetry(axios.post.bind(axios));
export const f = () => post("http://x/orders", {}, { timeout: 5 });
