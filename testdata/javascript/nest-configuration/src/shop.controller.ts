import { HttpService } from "@nestjs/axios";
import { Controller, Get, Inject } from "@nestjs/common";
import { ConfigService, ConfigType } from "@nestjs/config";
import axios from "axios";
import { firstValueFrom } from "rxjs";
import { MailSettings, mail, prices } from "./configuration";

const client = axios.create({ timeout: 1000 });
client.interceptors.request.use((request) => request);

async function load(url: string, tries: number) {
  for (let attempt = 1; ; attempt++) {
    try {
      return (await client.get(`${url}/items`)).data;
    } catch (error) {
      if (attempt >= tries) throw error;
    }
  }
}

@Controller()
export class ShopController {
  constructor(
    private readonly config: ConfigService,
    private readonly http: HttpService,
    @Inject(prices.KEY) private readonly priceSettings: ConfigType<typeof prices>,
    @MailSettings() private readonly mailSettings: ConfigType<typeof mail>,
  ) {}

  @Get("stock")
  stock() {
    return load(this.config.getOrThrow("stock.url"), this.config.get("stock.tries", 2));
  }

  @Get("prices")
  prices() {
    return load(this.config.getOrThrow("prices.url"), this.priceSettings.tries);
  }

  @Get("search")
  search() {
    return load(this.config.getOrThrow("SEARCH_URL"), this.config.get("SEARCH_TRIES", 2));
  }

  @Get("mail")
  mail() {
    return load(this.mailSettings.url, this.mailSettings.tries);
  }

  @Get("status")
  async status() {
    return (await firstValueFrom(this.http.get("https://status.example.com/now"))).data;
  }
}
