console.log(await fetch("https://staging.example.com/"));
