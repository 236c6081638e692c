import { sleep } from "@acme/utils";
import axios from "axios";
export const f = async (u: string) => {
  for (let i = 0; i < 3; i++) {
    try {
      return await axios.get(u, { timeout: 5 });
    } catch (e) {
      await sleep(100);
    }
  }
};
