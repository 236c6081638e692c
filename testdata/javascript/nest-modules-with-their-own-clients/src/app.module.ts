import { HttpModule } from "@nestjs/axios";
import { Module } from "@nestjs/common";

import { OrdersService } from "./orders.service";
import { PricesService } from "./prices.service";
import { StockService } from "./stock.service";

@Module({ imports: [HttpModule], providers: [OrdersService] })
class OrdersModule {}

@Module({ imports: [HttpModule.register({ maxRedirects: 2 })], providers: [PricesService] })
class PricesModule {}

@Module({ imports: [HttpModule.register({ timeout: 2000 })], providers: [StockService] })
class StockModule {}

@Module({ imports: [OrdersModule, PricesModule, StockModule] })
export class AppModule {}
