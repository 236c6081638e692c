const superagent = require("superagent");

class Stock {
  reserve({ data, retry = false } = {}) {
    return superagent
      .post("http://stock:9000/reservations")
      .send(data)
      .retry(2, () => (retry === false ? false : undefined))
      .timeout(1000);
  }
}

module.exports = Stock;
