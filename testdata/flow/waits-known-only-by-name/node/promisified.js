const sleep = require("util").promisify(setTimeout);
const got = require("node-fetch");
exports.f = async (u) => {
  let n = 0;
  do {
    try {
      return await got(u, { timeout: 10 });
    } catch (e) {
      await sleep(300);
    }
  } while (++n < 4);
};
