fetch("https://cdn.example.com/fonts");
