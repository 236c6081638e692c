await new HttpClient().GetAsync("http://localhost:8080/bills");
