import axios from "axios";
export async function f(u: string) {
  const s = axios.CancelToken.source();
  setTimeout(() => s.cancel(), 500);
  return axios.get(u, { cancelToken: s.token });
}
