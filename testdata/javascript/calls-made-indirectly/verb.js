const axios = require("axios");
exports.f = (m, u) => axios[m](u);
