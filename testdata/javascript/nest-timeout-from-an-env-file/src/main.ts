import { HttpModule, HttpService } from "@nestjs/axios";
import { Controller, Get, Module } from "@nestjs/common";
import { ConfigModule, ConfigService } from "@nestjs/config";

@Controller()
export class StatusController {
  constructor(
    private readonly config: ConfigService,
    private readonly http: HttpService,
  ) {}

  @Get("status")
  status() {
    return this.http.get("https://api.status.io/now", { timeout: this.config.get("STATUS_TIMEOUT") });
  }
}

@Module({ imports: [ConfigModule.forRoot(), HttpModule], controllers: [StatusController] })
export class AppModule {}
