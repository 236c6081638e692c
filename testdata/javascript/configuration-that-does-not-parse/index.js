import axios from "axios";
import config from "config";

export const stock = () => axios.get("https://api.stock.io/items", { timeout: config.get("stock").timeout });
