fetch("https://stock.example.net/levels");
