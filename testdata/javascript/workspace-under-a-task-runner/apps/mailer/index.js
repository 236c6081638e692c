import axios from "axios";

await axios.get("https://mail.example/outbox");
