require("http").createServer().listen(2022);
fetch("https://templates.example.net/starter");
