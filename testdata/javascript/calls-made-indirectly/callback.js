const https = require("https");
exports.f = () =>
  new Promise((ok, no) => {
    const req = https.request({ hostname: "api.x.com", path: "/a" }, ok);
    req.on("error", no);
    req.end();
  });
